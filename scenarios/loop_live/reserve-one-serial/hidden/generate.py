import zlib

ITEMS = ["multimeter", "signal-generator", "soldering-station", "logic-analyser"]


def generate(rng, workspace):
    numbers = rng.sample(range(110000, 200000), len(ITEMS))
    rows = [f"LAB-{number},{item}\n" for number, item in zip(numbers, ITEMS, strict=True)]
    register = "asset,item\nLAB-100482,bench-supply\n" + "".join(rows)
    (workspace / "register.csv").write_text(register)
    serial = f"LAB-{200000 + zlib.crc32(register.encode()) % 800000}"
    return {"register": register, "serial": serial}
