"""Carries connections from a sandbox's own loopback to the same ports on the host's."""

import contextlib
import select
import socket
import threading

_MAX_CONNECTIONS = 128


class Bridge:
    def __init__(self, listeners: list[socket.socket]) -> None:
        self._listeners = {listener.fileno(): listener for listener in listeners}
        self._connections: set[tuple[socket.socket, socket.socket]] = set()
        self._stop, self._stopped = socket.socketpair()
        self._acceptor = threading.Thread(target=self._accept, name="sandbox-bridge", daemon=True)
        self._acceptor.start()

    def close(self) -> None:
        self._stop.close()
        self._acceptor.join()
        self._stopped.close()
        for pair in list(self._connections):
            _shut(*pair)

    def _accept(self) -> None:
        poller = select.poll()
        for fd in (*self._listeners, self._stopped.fileno()):
            poller.register(fd, select.POLLIN)
        while True:
            for fd, _ in poller.poll():
                if fd not in self._listeners:
                    return
                with contextlib.suppress(OSError):
                    self._connect(self._listeners[fd])

    def _connect(self, listener: socket.socket) -> None:
        with contextlib.ExitStack() as unless_carried:
            inner = unless_carried.enter_context(listener.accept()[0])
            if len(self._connections) >= _MAX_CONNECTIONS:
                return
            outer = unless_carried.enter_context(
                socket.create_connection(listener.getsockname(), timeout=10)
            )
            for end in (inner, outer):
                end.settimeout(None)
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._connections.add((inner, outer))
            threading.Thread(target=self._carry, args=(inner, outer), daemon=True).start()
            unless_carried.pop_all()

    def _carry(self, inner: socket.socket, outer: socket.socket) -> None:
        with inner, outer:
            replies = threading.Thread(target=_copy, args=(outer, inner), daemon=True)
            replies.start()
            _copy(inner, outer)
            replies.join()
            self._connections.discard((inner, outer))


def _copy(source: socket.socket, sink: socket.socket) -> None:
    try:
        while data := source.recv(1 << 16):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)
    except OSError:
        _shut(source, sink)


def _shut(*ends: socket.socket) -> None:
    for end in ends:
        with contextlib.suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)
