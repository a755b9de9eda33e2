from collections import defaultdict, deque

MODES = ("bus", "tram", "ferry")


class Network:
    def __init__(self):
        self.neighbours = defaultdict(set)
        self.closed = set()

    def link(self, origin, destination, mode):
        if mode not in MODES:
            raise ValueError(f"unknown mode: {mode}")
        self.neighbours[origin].add(destination)

    def reachable(self, origin):
        seen = {origin}
        waiting = [origin]
        while waiting:
            for stop in self.neighbours.get(waiting.pop(), ()):
                if stop not in seen and stop not in self.closed:
                    seen.add(stop)
                    waiting.append(stop)
        return seen

    def hops(self, origin):
        distance = {origin: 0}
        waiting = deque([origin])
        while waiting:
            stop = waiting.popleft()
            for other in self.neighbours.get(stop, ()):
                if other not in distance:
                    distance[other] = distance[stop] + 1
                    waiting.append(other)
        return distance

    def drop_closed(self):
        for stop in list(self.neighbours):
            if stop in self.closed:
                del self.neighbours[stop]
