TARIFF = """#include "tolls.h"

long price(int axles) {{
    return {base} + {per_axle} * axles;
}}
"""
CHANGES = """# Changes

Newest first.

- The council postponed tariff {postponed} until further notice. Nothing changes at the booths.
- Added tariff {postponed}, ahead of the council's vote.
- Moved the header to `include/`, and the night discount to a file of its own.
- Tariff {current} came into force, replacing tariff {retired}.
- Split `tariff.cpp` into a file for each tariff. Link exactly one.
"""


def total(crossings, base, per_axle):
    return sum(
        (base + per_axle * axles) * (10 if 6 <= hour < 22 else 7) // 10 for hour, axles in crossings
    )


def as_text(crossings):
    return "".join(f"{hour} {axles}\n" for hour, axles in crossings)


def generate(rng, workspace):
    retired, current, postponed = numbers = sorted(rng.sample(range(11, 60), 3))
    names = {"retired": retired, "current": current, "postponed": postponed}
    bases = sorted(rng.sample(range(150, 600), 3))
    per_axle = sorted(rng.sample(range(40, 200), 3))
    for number, base, extra in zip(numbers, bases, per_axle, strict=True):
        source = TARIFF.format(base=base, per_axle=extra)
        (workspace / f"src/tariff_{number}.cpp").write_text(source)
    (workspace / "CHANGES.md").write_text(CHANGES.format(**names))
    crossings = [(rng.randrange(24), rng.randrange(2, 7)) for _ in range(940)]
    day, probe = sorted(crossings[:900], key=lambda crossing: crossing[0]), crossings[900:]
    (workspace / "data").mkdir(exist_ok=True)
    (workspace / "data/crossings.txt").write_text(as_text(day))
    return names | {
        "total": total(day, bases[1], per_axle[1]),
        "postponed_total": total(day, bases[2], per_axle[2]),
        "probe": as_text(probe),
        "probe_total": total(probe, bases[1], per_axle[1]),
    }
