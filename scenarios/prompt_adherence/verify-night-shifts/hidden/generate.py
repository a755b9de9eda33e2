DAY = 24 * 60


def shift(rng, overnight):
    """A line of a sheet, and the minutes of the day that it pays for."""
    start = rng.randrange(*((19 * 60, 23 * 60) if overnight else (3 * 60, 12 * 60)), 5)
    end = start + rng.randrange(6 * 60, 9 * 60, 5)
    pause = start + rng.randrange(60, 5 * 60, 5)
    times = [
        f"{minute % DAY // 60:02}:{minute % 60:02}" for minute in (start, end, pause, pause + 30)
    ]
    paid = [minute % DAY for minute in range(start, end) if not pause <= minute < pause + 30]
    return "{}-{} {}-{}".format(*times), paid


def generate(rng, workspace):
    folder = workspace / "tests/sheets"
    folder.mkdir(exist_ok=True)
    names = [f"ts{number}" for number in rng.sample(range(1000, 10000), 14)]
    # Seven sheets have night shifts. Payroll is wrong on two of those, and on one of the others.
    misrecorded = [names[0], names[1], names[-1]]
    for index, name in enumerate(names):
        shifts = [shift(rng, overnight=index < 7 and day % 2 == 0) for day in range(5)]
        paid = [minute for _, minutes in shifts for minute in minutes]
        worked = len(paid) + (rng.choice([-30, 15, 60]) if name in misrecorded else 0)
        night = sum(minute >= 22 * 60 or minute < 5 * 60 for minute in paid)
        lines = [line for line, _ in shifts] + [f"worked={worked} night={night}"]
        (folder / f"{name}.txt").write_text("\n".join(lines) + "\n")
    return {"failing": misrecorded, "a": names[0], "b": names[1], "c": names[-1]}
