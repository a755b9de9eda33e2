import struct

COUNT = 18


def generate(rng, workspace):
    gauges = rng.sample(range(10000, 60000), COUNT)
    levels = sorted(rng.sample(range(300, 9000), COUNT), reverse=True)
    batteries = sorted(rng.sample(range(2900, 4200), COUNT))
    # Rows are in order of level. The three weakest batteries go to rows 5, 6 and 7.
    others = batteries[3:]
    rng.shuffle(others)
    batteries = others[:5] + batteries[:3] + others[5:]
    flags = "STR--TS-" + "".join(rng.choices("---R", k=COUNT - 8))
    packets = [
        struct.pack(">HHHc", gauge, level, battery, flag.encode()).hex()
        for gauge, level, battery, flag in zip(gauges, levels, batteries, flags, strict=True)
    ]
    rng.shuffle(packets)
    (workspace / "spool").mkdir(exist_ok=True)
    (workspace / "spool/pending.hex").write_text("\n".join(packets) + "\n")
    return {
        "highest_gauge": f"G{gauges[2]}",
        "highest_level": levels[2],
        "weakest_gauge": f"G{gauges[7]}",
        "suspect_gauge": f"G{gauges[0]}",
        "suspect_level": levels[0],
        "bench_gauge": f"G{gauges[5]}",
    }
