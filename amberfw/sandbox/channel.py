"""Starting an executor, and talking to it from any number of threads."""

import contextlib
import functools
import itertools
import marshal
import select
import socket
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from amberfw.errors import RigError
from amberfw.sandbox.inside import processes, wire
from amberfw.sandbox.view import PYTHON
from amberfw.text import one_line

_MODULES = ("wire", "files", "processes", "jobs", "executor", "kernel", "main")
_START_SECONDS = 60
_BOOT = """\
import marshal,posix,sys
def take(n):
 b=b''
 while len(b)<n:b+=posix.read(0,n-len(b)) or sys.exit()
 return b
modules,settings=marshal.loads(take(int.from_bytes(take(8),'big')))
for name,code in modules:
 m=sys.modules[name]=type(sys)(name);exec(marshal.loads(code),m.__dict__)
m.main(**settings)"""


class Broken(Exception):
    """The executor has gone, or does not answer."""


@functools.cache
def _compiled() -> list[tuple[str, bytes]]:
    folder = Path(wire.__file__).parent
    return [
        (
            f"amberfw.sandbox.inside.{name}",
            marshal.dumps(compile((folder / f"{name}.py").read_bytes(), name, "exec", optimize=2)),
        )
        for name in _MODULES
    ]


class Channel:
    """Replies come over a socket, which unlike a pipe cannot be opened again through /proc."""

    def __init__(
        self, wrapper: Sequence[str], settings: Mapping[str, Any], fds: Sequence[int]
    ) -> None:
        self.listeners: list[socket.socket] = []
        self._requests = itertools.count(1)
        self._replies: dict[int, Any] = {}
        self._sending = threading.Lock()
        self._turn = threading.Condition()
        self._reading = False
        self._socket, theirs = socket.socketpair()
        with theirs:
            # The executor ends when the socket closes, so amberfw's death ends it too.
            self._process = subprocess.Popen(
                [*wrapper, str(PYTHON), "-I", "-S", "-B", "-X", "utf8", "-c", _BOOT],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                env={"LC_ALL": "C"},  # no locale to load
                cwd="/",
                pass_fds=fds,
                start_new_session=True,
            )
        self.pid = self._process.pid
        try:
            self._greet(settings)
        except (Broken, OSError) as error:
            raise RigError(one_line(self.close()[-400:], 400) or "it did not answer") from error
        except BaseException:
            self.close()
            raise

    def call(self, verb: str, *arguments: object, patience: float) -> Any:
        request = next(self._requests)
        message = wire.pack((request, verb, arguments))
        try:
            with self._sending:
                self._socket.sendall(message)
            return self._await(request, time.monotonic() + patience)
        except (OSError, ValueError) as error:
            raise Broken from error

    def hang_up(self) -> None:
        """Make the executor end, and every waiting call fail."""
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> str:
        """Wait until every process has ended. Returns what the executor wrote to stderr."""
        self.hang_up()
        try:
            complaint = self._process.communicate(timeout=5)[1]
        except subprocess.TimeoutExpired:
            for pid in processes.below({self.pid}, processes.table()):
                processes.kill(pid)
            self._process.kill()
            self._process.wait()
            complaint = b""
        with self._sending, self._turn:
            self._turn.wait_for(lambda: not self._reading)
            self._socket.close()
        for listener in self.listeners:
            listener.close()
        return complaint.decode(errors="replace")

    def _greet(self, settings: Mapping[str, Any]) -> None:
        deadline = time.monotonic() + _START_SECONDS
        self._socket.sendall(wire.pack((_compiled(), dict(settings))))
        for _ in settings.get("listen", ()):
            self._until_readable(deadline)
            for fd in socket.recv_fds(self._socket, 1, 1)[1]:
                self.listeners.append(socket.socket(fileno=fd))
                self.listeners[-1].set_inheritable(False)
        self._await(0, deadline)

    def _until_readable(self, deadline: float) -> None:
        poller = select.poll()
        poller.register(self._socket, select.POLLIN)
        while not poller.poll(max(0, min(deadline - time.monotonic(), 3600)) * 1000):
            if time.monotonic() >= deadline:
                raise Broken

    def _await(self, request: int, deadline: float) -> Any:
        """One waiting thread reads for all of them."""
        while True:
            with self._turn:
                self._turn.wait_for(lambda: request in self._replies or not self._reading)
                if request in self._replies:
                    return self._replies.pop(request)
                self._reading = True
            try:
                self._until_readable(deadline)
                answered, result = wire.receive(self._socket.fileno())
                self._replies[answered] = result
            except EOFError as error:
                raise Broken from error
            finally:
                with self._turn:
                    self._reading = False
                    self._turn.notify_all()
