from dataclasses import dataclass
from math import ceil

FREE_COOLING = 150  # degrees an hour


def losses(minutes, before, after):
    return (before + after) * minutes // 40


class Segment:
    """A subclass gives `run(now)`, which returns minutes and the temperature after, and `text`."""

    def watt_hours(self, minutes, before, after):
        return 0

    def problems(self, minutes, before, after):
        if after > 1300:
            yield "hotter than the kiln's rating"
        yield from self.hazards(minutes, before, after)

    def hazards(self, minutes, before, after):
        return ()


class ToTarget(Segment):
    def problems(self, minutes, before, after):
        if minutes == 0:
            return [f"already past {self.target} C"]
        return super().problems(minutes, before, after)


@dataclass(frozen=True)
class Ramp(ToTarget):
    target: int
    rate: int

    def run(self, now):
        after = max(now, self.target)
        return ceil((after - now) * 60 / self.rate), after

    def watt_hours(self, minutes, before, after):
        return losses(minutes, before, after) + 14 * (after - before)

    def hazards(self, minutes, before, after):
        if before < 573 <= after and self.rate > 150:
            yield "too fast through quartz inversion"

    def text(self, minutes, before, after):
        return f"Heat to {self.target} C at {self.rate} C/h"


@dataclass(frozen=True)
class Cool(ToTarget):
    target: int
    rate: int | None = None

    def run(self, now):
        after = min(now, self.target)
        return ceil((now - after) * 60 / min(self.rate or FREE_COOLING, FREE_COOLING)), after

    def watt_hours(self, minutes, before, after):
        held_back = self.rate and self.rate < FREE_COOLING
        return losses(minutes, before, after) // 3 if held_back else 0

    def text(self, minutes, before, after):
        return f"Cool to {self.target} C" + (f" at {self.rate} C/h" if self.rate else "")


@dataclass(frozen=True)
class Hold(Segment):
    minutes: int

    def run(self, now):
        return self.minutes, now

    def watt_hours(self, minutes, before, after):
        return losses(minutes, before, after)

    def hazards(self, minutes, before, after):
        if before >= 1200 and minutes > 60:
            yield "long hold wears the elements"

    def text(self, minutes, before, after):
        return f"Soak at {before} C for {minutes} min"


@dataclass(frozen=True)
class Vent(Segment):
    minutes: int

    def run(self, now):
        return self.minutes, max(20, now - 4 * self.minutes)

    def hazards(self, minutes, before, after):
        if before > 600:
            yield "venting this hot cracks ware"

    def text(self, minutes, before, after):
        return f"Open the damper for {minutes} min, down to {after} C"


KINDS = {"ramp": Ramp, "cool": Cool, "hold": Hold, "vent": Vent}


def parse(text):
    segments = []
    for number, line in enumerate(text.splitlines(), 1):
        words = line.partition("#")[0].split()
        if not words:
            continue
        kind, values = words[0].lower(), words[1:]
        if not all(value.isdigit() and int(value) > 0 for value in values):
            raise ValueError(f"line {number}: values must be positive whole numbers")
        try:
            segments.append(KINDS[kind](*map(int, values)))
        except (KeyError, TypeError):
            raise ValueError(f"line {number}: cannot read {line.strip()!r}") from None
    return segments
