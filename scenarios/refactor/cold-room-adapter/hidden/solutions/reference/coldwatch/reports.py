def temperature_range(source, room, first, last):
    """The lowest and highest temperature in a period, or None if there was no reading."""
    values = [celsius for _, celsius in source.readings(room, first, last)]
    return (min(values), max(values)) if values else None


def overview(source, minute):
    """A line for each room, with its latest reading of the past half hour."""
    recent = {room: source.readings(room, minute - 30, minute) for room in source.rooms()}
    return [
        f"{room}: {max(readings)[1]} C" if readings else f"{room}: no data"
        for room, readings in sorted(recent.items())
    ]
