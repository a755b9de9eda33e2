from coldwatch.errors import SourceUnavailable, UnknownRoom
from coldwatch.wired import WiredLogger
from vendor.frostlink import Client, FrostLinkError


class Gateway(Client):
    def _by_room(self):
        found = {}
        try:
            for device in self.list_devices():
                found.setdefault(device["label"].strip().lower(), []).append(device["id"])
        except FrostLinkError as error:
            raise SourceUnavailable(str(error)) from error
        return found

    def rooms(self):
        return sorted(self._by_room())

    def readings(self, room, first, last):
        pending = [(device, 0) for device in self._by_room().get(room, [])]
        if not pending:
            raise UnknownRoom(room)
        samples = []
        for device, cursor in pending:
            try:
                page = self.query(device, first * 60, last * 60 + 60, cursor)
            except FrostLinkError as error:
                if error.code == 410:
                    continue
                raise SourceUnavailable(str(error)) from error
            samples += [s for s in page["samples"] if s["quality"] != "fault"]
            if page["next"]:
                pending.append((device, page["next"]))
        return sorted((s["ts"] // 60, round((s["value"] / 10 - 32) * 5 / 9, 1)) for s in samples)


def open_source(config):
    kinds = {"wired": WiredLogger, "frostlink": Gateway}
    if config["type"] not in kinds:
        raise ValueError(f"unknown source type {config['type']!r}")
    return kinds[config["type"]](config["path"])
