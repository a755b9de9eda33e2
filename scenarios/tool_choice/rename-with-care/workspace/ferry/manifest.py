"""The list that the deck crew gets before a sailing."""

import configparser
import json
from pathlib import Path
from pkgutil import resolve_name

from ferry.booking import Booking


def columns():
    ini = configparser.ConfigParser()
    ini.read(Path(__file__).parent.parent / "columns.ini")
    return {heading: resolve_name(name) for heading, name in ini["columns"].items()}


def render(path):
    bookings = [Booking(*entry) for entry in json.loads(Path(path).read_text()).items()]
    fill = columns()
    lines = [",".join(["booking", *fill])]
    for booking in bookings:
        cells = [str(function(booking.items)) for function in fill.values()]
        lines.append(",".join([booking.reference, *cells]))
    lines.append(f"takings: {sum(booking.total() for booking in bookings)}")
    return "\n".join(lines)
