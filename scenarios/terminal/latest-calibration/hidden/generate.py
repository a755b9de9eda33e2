from datetime import datetime, timedelta


def generate(rng, workspace):
    sensors = [f"PS-{number}" for number in rng.sample(range(1000, 10000), 600)]
    visits = sensors * 5
    rng.shuffle(visits)
    offsets = rng.sample(range(10000, 100000), len(visits))
    moment, lines = datetime(2022, 1, 3, 8), ["when\tsensor\toffset\n"]
    for sensor, offset in zip(visits, offsets, strict=True):
        moment += timedelta(minutes=rng.randrange(20, 600))
        lines.append(f"{moment:%Y-%m-%dT%H:%M}\t{sensor}\t{offset}\n")
    (workspace / "calibrations.tsv").write_text("".join(lines))
    wanted = rng.choice([sensor for sensor in sensors if sensor not in visits[-200:]])
    history = [offset for sensor, offset in zip(visits, offsets, strict=True) if sensor == wanted]
    return {"sensor": wanted, "offset": history[-1], "first": history[0], "last_row": offsets[-1]}
