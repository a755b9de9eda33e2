from collections import deque

from tugger.floor import OUTSIDE, Floor

LANES = "^>v<"  # in the order of the headings
STEPS = [(-1, 0), (0, 1), (1, 0), (0, -1)]


def moves(floor, row, column, heading, opened):
    if floor.at(row, column) not in LANES:
        yield "L", (row, column, (heading - 1) % 4, opened)
        yield "R", (row, column, (heading + 1) % 4, opened)
    row, column = row + STEPS[heading][0], column + STEPS[heading][1]
    square = floor.at(row, column)
    if square in ("#", OUTSIDE) or (square in LANES and square != LANES[heading]):
        return
    if square in "ABC" and square not in opened:
        return
    if square in "abc":
        opened = opened ^ {square.upper()}
    yield "F", (row, column, heading, opened)


def plan_route(drawing):
    """The commands of a quickest route to a dock, or None if there is no route."""
    floor = Floor.parse(drawing)
    start = (*floor.start, 0, frozenset())
    routes, queue = {start: ""}, deque([start])
    while queue:
        state = queue.popleft()
        if floor.at(*state[:2]) == "*":
            return routes[state]
        for command, following in moves(floor, *state):
            if following not in routes:
                routes[following] = routes[state] + command
                queue.append(following)
    return None
