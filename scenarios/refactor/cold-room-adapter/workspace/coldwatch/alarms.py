from coldwatch.errors import SourceUnavailable, UnknownRoom
from vendor.frostlink import Client, FrostLinkError


def excursions(source, room, first, last, limit):
    """The first and last minute of each unbroken run of readings above `limit`."""
    if isinstance(source, Client):
        try:
            devices = source.list_devices()
        except FrostLinkError as error:
            raise SourceUnavailable(str(error)) from error
        devices = [device for device in devices if device["label"].lower().strip() == room]
        if not devices:
            raise UnknownRoom(room)
        readings = []
        for device in devices:
            page = {"next": 0}
            try:
                while page["next"] is not None:
                    page = source.query(device["id"], first * 60, last * 60 + 60, page["next"])
                    for sample in page["samples"]:
                        if sample["quality"] == "fault":
                            continue
                        fahrenheit = sample["value"] / 10
                        readings.append((sample["ts"] // 60, round((fahrenheit - 32) * 5 / 9, 1)))
            except FrostLinkError as error:
                if error.code != 410:
                    raise SourceUnavailable(str(error)) from error
        readings.sort()
    else:
        readings = source.readings(room, first, last)

    runs, above = [], False
    for minute, celsius in readings:
        if celsius > limit:
            start = runs.pop()[0] if above else minute
            runs.append((start, minute))
        above = celsius > limit
    return runs
