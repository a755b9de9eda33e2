from contextlib import contextmanager

from coldwatch.errors import SourceUnavailable, UnknownRoom
from vendor import frostlink

UNPAIRED = 410


@contextmanager
def _our_errors():
    try:
        yield
    except frostlink.FrostLinkError as error:
        raise SourceUnavailable(str(error)) from error


def _room(device):
    return device["label"].strip().lower()


class WirelessProbes:
    """FrostLink's client, behind the interface of WiredLogger."""

    def __init__(self, path):
        self._client = frostlink.Client(path)

    @_our_errors()
    def rooms(self):
        return sorted({_room(device) for device in self._client.list_devices()})

    @_our_errors()
    def readings(self, room, first, last):
        ids = [device["id"] for device in self._client.list_devices() if _room(device) == room]
        if not ids:
            raise UnknownRoom(room)
        return sorted(
            (sample["ts"] // 60, round((sample["value"] / 10 - 32) * 5 / 9, 1))
            for device_id in ids
            for sample in self._samples(device_id, first, last)
            if sample["quality"] != "fault"
        )

    def _samples(self, device_id, first, last):
        cursor = 0
        while cursor is not None:
            try:
                page = self._client.query(device_id, first * 60, (last + 1) * 60, cursor)
            except frostlink.FrostLinkError as error:
                if error.code == UNPAIRED:
                    return
                raise
            yield from page["samples"]
            cursor = page["next"]
