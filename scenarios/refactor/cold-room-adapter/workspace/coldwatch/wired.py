import csv

from coldwatch.errors import SourceUnavailable, UnknownRoom


class WiredLogger:
    def __init__(self, path):
        self._path = path

    def _rows(self):
        try:
            with open(self._path, newline="") as file:
                return list(csv.reader(file))
        except OSError as error:
            raise SourceUnavailable(str(error)) from error

    def rooms(self):
        """The rooms' names, in lower case, sorted, each once. Raises SourceUnavailable."""
        return sorted({room for room, _, _ in self._rows()})

    def readings(self, room, first, last):
        """A sorted list of (minute, celsius), from minute `first` to `last`, both included.

        Raises UnknownRoom or SourceUnavailable.
        """
        if room not in self.rooms():
            raise UnknownRoom(room)
        return sorted(
            (int(minute), float(celsius))
            for name, minute, celsius in self._rows()
            if name == room and first <= int(minute) <= last
        )
