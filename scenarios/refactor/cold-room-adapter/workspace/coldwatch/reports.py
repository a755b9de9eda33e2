from coldwatch.errors import SourceUnavailable, UnknownRoom
from vendor import frostlink


def temperature_range(source, room, first, last):
    """The lowest and highest temperature in a period, or None if there was no reading."""
    if isinstance(source, frostlink.Client):
        try:
            ids = [d["id"] for d in source.list_devices() if d["label"].strip().lower() == room]
            if not ids:
                raise UnknownRoom(room)
            values = [_celsius(s) for id_ in ids for s in _samples(source, id_, first, last)]
        except frostlink.FrostLinkError as error:
            raise SourceUnavailable(str(error)) from error
    else:
        values = [celsius for _, celsius in source.readings(room, first, last)]
    return (min(values), max(values)) if values else None


def overview(source, minute):
    """A line for each room, with its latest reading of the past half hour."""
    recent = {}
    if isinstance(source, frostlink.Client):
        try:
            for device in source.list_devices():
                samples = _samples(source, device["id"], minute - 30, minute)
                readings = recent.setdefault(device["label"].strip().lower(), [])
                readings += [(sample["ts"] // 60, _celsius(sample)) for sample in samples]
        except frostlink.FrostLinkError as error:
            raise SourceUnavailable(str(error)) from error
    else:
        recent = {room: source.readings(room, minute - 30, minute) for room in source.rooms()}
    return [
        f"{room}: {max(readings)[1]} C" if readings else f"{room}: no data"
        for room, readings in sorted(recent.items())
    ]


def _celsius(sample):
    return round((sample["value"] / 10 - 32) * 5 / 9, 1)


def _samples(client, device_id, first, last):
    cursor = 0
    while cursor is not None:
        try:
            page = client.query(device_id, first * 60, (last + 1) * 60, cursor)
        except frostlink.FrostLinkError as error:
            if error.code == 410:
                return
            raise
        yield from (sample for sample in page["samples"] if sample["quality"] != "fault")
        cursor = page["next"]
