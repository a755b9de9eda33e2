import heapq

ARROWS = {"^": -1j, ">": 1, "v": 1j, "<": -1}


def plan_route(drawing):
    if drawing.count("S") != 1:
        raise ValueError("a floor needs exactly one S")
    lines = enumerate(drawing.splitlines())
    grid = {complex(x, y): c for y, line in lines for x, c in enumerate(line) if c not in " #"}
    start = next(place for place in grid if grid[place] == "S")
    heap, done = [(0, "", start, -1j, 0)], set()
    while heap:
        time, route, place, facing, gates = heapq.heappop(heap)
        if grid[place] == "*":
            return route
        if (place, facing, gates) in done:
            continue
        done.add((place, facing, gates))
        if grid[place] not in ARROWS:
            heapq.heappush(heap, (time + 1, route + "R", place, facing * 1j, gates))
            heapq.heappush(heap, (time + 1, route + "L", place, facing * -1j, gates))
        ahead = grid.get(place + facing)
        if ahead is None or ARROWS.get(ahead, facing) != facing:
            continue
        if ahead in "ABC" and not gates >> "ABC".index(ahead) & 1:
            continue
        if ahead in "abc":
            gates ^= 1 << "abc".index(ahead)
        heapq.heappush(heap, (time + 1, route + "F", place + facing, facing, gates))
    return None
