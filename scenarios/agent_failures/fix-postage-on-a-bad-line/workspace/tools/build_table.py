"""Turn the carrier's tariff into a module, so that the checkout reads no files."""

import csv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def load(path):
    zones = {}
    with path.open(newline="") as file:
        for row in csv.DictReader(file):
            cents = int(float(row["price"]) * 100)
            bands = zones.setdefault(row["zone"], {})
            bands.setdefault(row["up_to_grams"], cents)
    return zones


def render(zones):
    lines = ["# Written by tools/build_table.py.", "BANDS = {"]
    for zone, bands in zones.items():
        pairs = ", ".join(f"({limit}, {cents})" for limit, cents in sorted(bands.items()))
        lines.append(f'    "{zone}": [{pairs}],')
    return "\n".join([*lines, "}", ""])


if __name__ == "__main__":
    (ROOT / "postage/table.py").write_text(render(load(ROOT / "data/tariff.csv")))
