"""Server-sent events, from bytes that may be split anywhere."""

import codecs
from dataclasses import dataclass


@dataclass(frozen=True)
class Event:
    data: str
    name: str = "message"


class EventParser:
    """Give `feed` each piece as it comes, and call `close` at the end of the stream."""

    def __init__(self) -> None:
        self._partial = bytearray()
        self._after_cr = False
        self._name = ""
        self._data: list[str] = []

    def feed(self, piece: bytes) -> list[Event]:
        if not piece:
            return []
        if self._after_cr:
            piece = piece.removeprefix(b"\n")
        self._after_cr = piece.endswith(b"\r")
        events = []
        # Unlike text, bytes split only at CR and LF, which no UTF-8 character holds.
        for part in piece.splitlines(keepends=True):
            self._partial += part
            if part.endswith((b"\n", b"\r")):
                events += self._end_line()
        return events

    def close(self) -> list[Event]:
        """A last event that no blank line followed."""
        return self._end_line() + self._end_event()

    def _end_line(self) -> list[Event]:
        line = self._partial.removeprefix(codecs.BOM_UTF8).rstrip(b"\r\n").decode(errors="replace")
        self._partial.clear()
        if not line:
            return self._end_event()
        field, _, value = line.partition(":")
        value = value.removeprefix(" ")
        if field == "event":
            self._name = value
        elif field == "data":
            self._data.append(value)
        elif field == "error":  # older llama.cpp builds
            self._name = "error"
            self._data.append(value)
        return []

    def _end_event(self) -> list[Event]:
        events = [Event("\n".join(self._data), self._name or "message")] if self._data else []
        self._name, self._data = "", []
        return events
