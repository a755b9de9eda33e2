from dataclasses import dataclass


@dataclass(frozen=True)
class Segment:
    kind: str
    target: int | None = None
    rate: int | None = None
    minutes: int | None = None


def parse(text):
    segments = []
    for number, line in enumerate(text.splitlines(), 1):
        words = line.partition("#")[0].split()
        if not words:
            continue
        kind, values = words[0].lower(), words[1:]
        if not all(value.isdigit() and int(value) > 0 for value in values):
            raise ValueError(f"line {number}: values must be positive whole numbers")
        values = [int(value) for value in values]
        if kind == "ramp" and len(values) == 2:
            segments.append(Segment(kind, *values))
        elif kind == "cool" and len(values) in (1, 2):
            segments.append(Segment(kind, *values))
        elif kind in ("hold", "vent") and len(values) == 1:
            segments.append(Segment(kind, minutes=values[0]))
        else:
            raise ValueError(f"line {number}: cannot read {line.strip()!r}")
    return segments
