from bisect import bisect_right

from postage.table import BANDS

SURCHARGE_PERCENT = 4


def with_surcharge(cents):
    return cents - (-cents * SURCHARGE_PERCENT // 100)


def quote(zone, grams):
    """The postage for a parcel, in cents."""
    if zone not in BANDS:
        raise ValueError(f"unknown zone: {zone}")
    if grams <= 0:
        raise ValueError("a parcel must weigh something")
    bands = BANDS[zone]
    index = bisect_right([limit for limit, _ in bands], grams)
    if index == len(bands):
        raise ValueError(f"too heavy for {zone}: {grams} g")
    return with_surcharge(bands[index][1])
