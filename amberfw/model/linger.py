"""Reading a finished reply to its end, which frees its connection for the next request."""

import contextlib
import socket
import threading
import time
from collections.abc import Iterator

import httpx

LINGER_SECONDS = 1.0


class Linger:
    """Hangs up where a server holds the response open. A timer for each reply would cost more."""

    def __init__(self) -> None:
        self._due: dict[socket.socket, float] = {}
        self._lock, self._watching = threading.Lock(), False

    def read_to_the_end(self, response: httpx.Response, pieces: Iterator[bytes]) -> None:
        connection = response.extensions["network_stream"].get_extra_info("socket")
        with self._lock:
            due = self._due[connection] = time.monotonic() + LINGER_SECONDS
            if not self._watching:
                self._watching = True
                threading.Thread(target=self._watch, name="linger", daemon=True).start()
        try:
            for _ in pieces:
                pass
        finally:
            with self._lock:
                if self._due.get(connection) == due:  # another trial may have it by now
                    del self._due[connection]

    def _watch(self) -> None:
        while True:
            time.sleep(LINGER_SECONDS / 4)
            with self._lock:
                for connection, due in self._due.items():
                    if time.monotonic() >= due:
                        with contextlib.suppress(OSError):
                            connection.shutdown(socket.SHUT_RDWR)
                if not self._due:
                    self._watching = False
                    return
