def segments(firing, targets, rng):
    return "".join(
        f"\n[[{firing}]]\ntarget_c = {target}\nramp_c_per_hour = {rng.randrange(6, 16) * 10}\n"
        f"hold_minutes = {rng.randrange(7) * 5}\n"
        for target in targets
    )


def generate(rng, workspace):
    peak, hold = rng.randrange(11600, 13000) / 10, rng.randrange(9000, 10400) / 10
    # A whole number of degrees could be written with or without its ".0".
    peak = round(peak + 0.1, 1) if peak.is_integer() else peak
    (workspace / "schedules").mkdir(exist_ok=True)
    for clay, top in {"stoneware": peak, "earthenware": rng.randrange(10500, 11200) / 10}.items():
        (workspace / f"schedules/{clay}.toml").write_text(
            f'clay = "{clay}"\n'
            + segments("bisque", [95.0, 600.0, rng.randrange(9400, 10000) / 10], rng)
            + segments("glaze", [110.0, round(top - 90, 1), top, hold], rng)
        )
    return {"peak": str(peak), "hold": str(hold)}
