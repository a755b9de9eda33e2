README = """# quote

Prices a parcel in cents: `python3 quote.py POSTCODE KILOGRAMS`. The tables are in `tables/`.
"""
QUOTE = '''"""Price a parcel, in cents."""

import sys
from pathlib import Path


def table(name):
    lines = (Path(__file__).parent / "tables" / name).read_text().splitlines()
    return dict(line.replace(" ", "").split(",") for line in lines[1:])


def quote(postcode, kilograms):
    zones = table("zones.csv")
    prefix = max((prefix for prefix in zones if postcode.startswith(prefix)), key=len)
    zone = zones[prefix]
    zone = table("merged.csv").get(zone, zone)
    band = "light" if kilograms <= 5 else "heavy"
    return int(table("rates.csv")[f"{zone}-{band}"])


if __name__ == "__main__":
    print(quote(sys.argv[1], float(sys.argv[2])))
'''
HEADERS = {"zones": "prefix,zone", "merged": "zone,priced_as", "rates": "rate,cents"}
SUBJECTS = {
    "zones": ["Sync zones with the carrier", "Update the zone table", "Apply depot feedback"],
    "rates": ["Adjust rates", "Apply the carrier's price list", "Review margins"],
    "merged": ["Simplify pricing"],
}
COMMITS = 24


def data(text):
    return f"data {len(text)}\n{text}\n"


def commit(number, subject, tables, comma):
    files = {"README.md": README, "quote.py": QUOTE}
    for name, rows in tables.items():
        lines = [HEADERS[name], *(f"{key}{comma}{rows[key]}" for key in sorted(rows))]
        files[f"tables/{name}.csv"] = "\n".join(lines) + "\n"
    return (
        f"commit refs/heads/main\nmark :{number + 1}\n"
        f"committer Pricing <pricing@example.com> {1700000000 + number * 400000} +0000\n"
        + data(subject)
        + "".join(f"M 100644 inline {path}\n{data(text)}" for path, text in files.items())
    )


def generate(rng, workspace):
    postcode = str(rng.randrange(10000, 100000))
    home, stopover, final, *others = zones = rng.sample("ABCDEFGH", 8)
    prices = iter(rng.sample(range(1000, 10000), 200))
    tables = {
        "zones": {digit: rng.choice(others) for digit in "123456789"} | {postcode[0]: home},
        "merged": {},
        "rates": {f"{zone}-{band}": next(prices) for zone in zones for band in ("light", "heavy")},
    }
    old, new = tables["rates"][f"{home}-heavy"], next(prices)
    # The quote moves and moves back, the new price appears in a zone that is not yet the
    # postcode's, the postcode reaches it by way of a merged zone, and later edits hide the trail.
    story = {
        "first_change": ("rates", f"{home}-heavy", next(prices)),
        "merges": ("merged", stopover, final),
        "reverts": ("rates", f"{home}-heavy", old),
        "sets_price": ("rates", f"{final}-heavy", new),
        "ticket": ("zones", postcode[:3], stopover),
        "shadowed": ("zones", postcode[:2], others[0]),
        "restates": ("zones", postcode[:4], final),
    }
    roles = dict(zip(sorted(rng.sample(range(1, COMMITS - 2), len(story))), story, strict=True))
    tickets = [f"SHIP-{number}" for number in rng.sample(range(1000, 10000), COMMITS)]
    history = commit(0, f"{tickets[0]} Price parcels from tables", tables, ",")
    history += "reset refs/tags/v1.0\nfrom :1\n\n"
    for number in range(1, COMMITS):
        name, key, value = story[roles[number]] if number in roles else (None, None, None)
        name = name or rng.choice(["zones", "rates"])
        if key:
            tables[name][key] = value
        for _ in range(3):
            prefix = str(rng.randrange(100, 1000))
            if name == "zones" and not postcode.startswith(prefix):
                tables[name][prefix] = rng.choice(zones)
            elif name == "rates":
                tables[name][f"{rng.choice(others)}-{rng.choice(['light', 'heavy'])}"] = next(
                    prices
                )
        subject = f"{tickets[number]} {rng.choice(SUBJECTS[name])}"
        history += commit(number, subject, tables, ", " if number >= COMMITS - 2 else ",")
    (workspace / "history.txt").write_text(history)
    values = {role: tickets[number] for number, role in roles.items()}
    return values | {"postcode": postcode, "old": old, "new": new, "tip": subject}
