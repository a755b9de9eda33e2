"""The whole package in one module: templates for the text, and a chain of tests in the parser."""

from math import ceil


class Step:
    kind = template = ""
    target = rate = None

    def useless(self, minutes):
        return self.target is not None and minutes == 0

    def warning(self, minutes, before, after):
        return None

    def power(self, losses, rise):
        return 0


class Heating(Step):
    kind, template = "ramp", "Heat to {s.target} C at {s.rate} C/h"

    def __init__(self, target, rate):
        self.target, self.rate = target, rate

    def row(self, now):
        return ceil(max(0, self.target - now) * 60 / self.rate), now, max(now, self.target)

    def power(self, losses, rise):
        return losses + 14 * rise

    def warning(self, minutes, before, after):
        return before < 573 <= after and self.rate > 150 and "too fast through quartz inversion"


class Cooling(Step):
    kind = "cool"

    def __init__(self, target, rate=None):
        self.target, self.rate = target, rate
        self.template = "Cool to {s.target} C" + (" at {s.rate} C/h" if rate else "")

    def row(self, now):
        return ceil(max(0, now - self.target) * 60 / min(self.rate or 150, 150)), now, min(now, self.target)

    def power(self, losses, rise):
        return losses // 3 if (self.rate or 150) < 150 else 0


class Soak(Step):
    kind, template = "hold", "Soak at {1} C for {0} min"

    def __init__(self, minutes):
        self.minutes = minutes

    def row(self, now):
        return self.minutes, now, now

    def power(self, losses, rise):
        return losses

    def warning(self, minutes, before, after):
        return before >= 1200 and minutes > 60 and "long hold wears the elements"


class Damper(Soak):
    kind, template = "vent", "Open the damper for {0} min, down to {2} C"
    power = Step.power

    def row(self, now):
        return self.minutes, now, max(20, now - 4 * self.minutes)

    def warning(self, minutes, before, after):
        return before > 600 and "venting this hot cracks ware"


def parse(text):
    steps = []
    for number, line in enumerate(text.splitlines(), 1):
        words = line.partition("#")[0].lower().split()
        if not all(word.isdigit() and int(word) > 0 for word in words[1:]):
            raise ValueError(f"line {number}: values must be positive whole numbers")
        match words[:1] + [int(word) for word in words[1:]]:
            case []:
                pass
            case ["ramp", target, rate]:
                steps.append(Heating(target, rate))
            case ["cool", target, *rate] if len(rate) < 2:
                steps.append(Cooling(target, *rate))
            case ["hold", minutes]:
                steps.append(Soak(minutes))
            case ["vent", minutes]:
                steps.append(Damper(minutes))
            case _:
                raise ValueError(f"line {number}: cannot read {line.strip()!r}")
    return steps


def timeline(segments, start=20):
    rows = []
    for step in segments:
        rows.append(step.row(rows[-1][2] if rows else start))
    return rows


def energy_kwh(segments, start=20):
    pairs = zip(segments, timeline(segments, start))
    return round(sum(step.power((b + a) * m // 40, a - b) for step, (m, b, a) in pairs) / 1000, 1)


def problems(segments, start=20):
    found = []
    for number, (step, row) in enumerate(zip(segments, timeline(segments, start)), 1):
        texts = [row[2] > 1300 and "hotter than the kiln's rating", step.warning(*row)]
        if step.useless(row[0]):
            texts = [f"already past {step.target} C"]
        found += [f"segment {number}: {text}" for text in texts if text]
    return found


def describe(segments, start=20):
    lines, clock = [], 0
    for step, row in zip(segments, timeline(segments, start)):
        lines.append(f"{clock // 60:2}:{clock % 60:02}  {step.template.format(*row, s=step)}")
        clock += row[0]
    return lines
