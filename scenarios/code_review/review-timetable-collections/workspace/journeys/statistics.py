from collections import deque


def departures_by_hour(departures):
    counts = [0] * 24
    for departure in departures:
        counts[departure.minute // 60 % 24] += 1
    return counts


def weekly_grid(days):
    grid = [[0] * 24 for _ in range(7)]
    for weekday, departures in days:
        for hour, count in enumerate(departures_by_hour(departures)):
            grid[weekday][hour] += count
    return grid


def delays_by_line(lines, arrivals):
    delays = dict.fromkeys(lines, [])
    for arrival in arrivals:
        delays[arrival.line].append(arrival.delay)
    return delays


def late_counts(lines, arrivals):
    counts = dict.fromkeys(lines, 0)
    for arrival in arrivals:
        counts[arrival.line] += arrival.delay > 5
    return counts


class RecentDelays:
    def __init__(self):
        self.delays = deque(maxlen=500)

    def record(self, minutes):
        self.delays.append(minutes)

    def mean(self):
        return sum(self.delays) / len(self.delays) if self.delays else 0.0
