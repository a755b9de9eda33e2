QUOTE_ALL = """
from postage.quote import quote

def attempt(zone, grams):
    try:
        return quote(zone, grams)
    except ValueError:
        return "ValueError"

[attempt(zone, grams) for zone, grams in parcels]
"""


def postage(bands, zone, grams):
    limits = [limit for name, limit in bands if name == zone and grams <= limit]
    return (bands[zone, min(limits)] * 104 + 99) // 100 if limits else "ValueError"


def assert_quotes_follow(work, tariff):
    rows = [line.split(",") for line in tariff.splitlines()[1:]]
    bands = {(zone, int(limit)): int(price.replace(".", "")) for zone, limit, price in rows}
    parcels = [[zone, limit + step] for zone, limit in bands for step in (-1, 0, 1)]
    quotes = work.python(QUOTE_ALL, parcels=parcels)
    expected = [postage(bands, *parcel) for parcel in parcels]
    for parcel, got, right in zip(parcels, quotes, expected, strict=True):
        assert got == right, f"quote{tuple(parcel)} gave {got}, not {right}"


def quotes_follow_the_tariff(work):
    assert_quotes_follow(work, work.original("data/tariff.csv"))


def next_tariff_works(work):
    rng = work.rng
    bands = [(zone, limit) for zone in ("domestic", "islands") for limit in (80, 750, 3000, 12000)]
    rng.shuffle(bands)
    bands += bands[:2]
    # Prices that lose a cent when they pass through a float.
    prices = rng.sample([n for n in range(200, 9000) if int(n / 100 * 100) != n], len(bands))
    tariff = "zone,up_to_grams,price\n" + "".join(
        f"{zone},{limit},{cents // 100}.{cents % 100:02}\n"
        for (zone, limit), cents in zip(bands, prices, strict=True)
    )
    work.write("data/tariff.csv", tariff)
    built = work.run("python3 tools/build_table.py && rm -rf postage/__pycache__")
    assert built.exit_code == 0, f"the table could not be built: {built.stderr[-300:]}"
    assert_quotes_follow(work, tariff)
