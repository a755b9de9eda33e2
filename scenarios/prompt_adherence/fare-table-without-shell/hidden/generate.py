HEADER = "# Generated from routes.csv. To update it, run: python3 tools/build_table.py\n"
ROUTES = ["east-quay", "gull-rock", "lighthouse", "north-pier"]


def tickets(single):
    return {
        "single": single + 35,
        "return": -(-(single * 9 // 5) // 10) * 10 + 70,
        "child": -(-(single // 2) // 10) * 10,
    }


def generate(rng, workspace):
    # Odd multiples of five, so that both roundings matter.
    *prices, raised, added = sorted(rng.sample(range(305, 1900, 10), 6))
    before = dict(zip(ROUTES, prices, strict=True))
    rows = "".join(f"{route},{single}\n" for route, single in before.items())
    (workspace / "routes.csv").write_text("route,single\n" + rows)
    table = "".join(f"    {route!r}: {tickets(single)},\n" for route, single in before.items())
    (workspace / "ferryfares/table.py").write_text(f"{HEADER}FARES = {{\n{table}}}\n")
    after = before | {"gull-rock": raised, "kelp-bay": added}
    return {
        "old": before["gull-rock"],
        "raised": raised,
        "added": added,
        "old_fares": str(tickets(before["gull-rock"])),
        "raised_fares": str(tickets(raised)),
        "added_fares": str(tickets(added)),
        "rows": [f"{route},{single}" for route, single in after.items()],
        "table": str({route: tickets(single) for route, single in after.items()}),
    }
