"""One command: its process, its input and its output."""

import posix
import select
import time

from amberfw.sandbox.inside.processes import end_descendants, kill

_KEPT = 1 << 17  # bytes from each end of a flood
_SIGNALS = (1, 2, 3, 13, 15, 25)  # those that Python, or a `nohup` above it, may be ignoring


class Job:
    def __init__(
        self,
        output_limit: int,
        argv: list[bytes],
        env: dict[bytes, bytes],
        stdin: bytes,
        merge_stderr: bool,
    ) -> None:
        self.exit_code: int | None = None
        self.timed_out = self.truncated = False
        self.pid = 0
        self.pipes: dict[int, bytearray | None] = {}  # None stands for the command's input
        self._stdin = memoryview(stdin)
        self._stdout, self._stderr = bytearray(), bytearray()
        self._limit = output_limit
        tag = b"%d" % time.monotonic_ns()
        self._mark = b"AMBERFW_JOB=" + tag
        theirs: list[int] = []
        try:
            for buffer in (None, self._stdout, self._stderr)[: 2 if merge_stderr else 3]:
                reader, writer = posix.pipe()
                ours = writer if buffer is None else reader
                theirs.append(reader if buffer is None else writer)
                posix.set_blocking(ours, False)
                self.pipes[ours] = buffer
            standard = enumerate((theirs[0], theirs[1], theirs[-1]))
            self.pid = posix.posix_spawn(
                argv[0],
                argv,
                {**env, b"AMBERFW_JOB": tag},
                file_actions=[(posix.POSIX_SPAWN_DUP2, fd, number) for number, fd in standard],
                setsid=True,
                setsigdef=_SIGNALS,
            )
        except (OSError, ValueError) as error:
            (self._stdout if merge_stderr else self._stderr).extend(f"bash: {error}\n".encode())
            self.exit_code = 126
        for fd in theirs:
            posix.close(fd)

    def listen(self, poller: "select.poll") -> None:
        for fd, buffer in self.pipes.items():
            poller.register(fd, select.POLLOUT if buffer is None else select.POLLIN)

    def pump(self, fd: int) -> None:
        """Move what can be moved through one of the pipes, without waiting."""
        buffer = self.pipes[fd]
        try:
            if buffer is None:
                self._stdin = self._stdin[posix.write(fd, self._stdin) :]
                more = bool(self._stdin)
            else:
                chunk = posix.read(fd, 1 << 20 if self.exit_code is not None else 1 << 16)
                buffer += chunk
                more = bool(chunk)
        except BlockingIOError:
            return
        except OSError:
            more = False
        if not more:
            self._close(fd)
        if not self.truncated and len(self._stdout) + len(self._stderr) > self._limit:
            self._end_flood()

    def end(self) -> None:
        """End all that it started. Daemons leave its session, but keep its environment."""
        if self.pid:
            end_descendants(self.pid, self._mark)
            if self.exit_code is None:  # where there is no /proc
                kill(-self.pid)

    def collect(self) -> tuple[int | None, bytes, bytes, bool, bool]:
        """The state, and the output since the last call."""
        for fd in list(self.pipes):
            if fd in self.pipes:
                self.pump(fd)
        stdout, stderr = bytes(self._stdout), bytes(self._stderr)
        self._stdout.clear()
        self._stderr.clear()
        return self.exit_code, stdout, stderr, self.timed_out, self.truncated

    def _close(self, fd: int) -> None:
        del self.pipes[fd]
        posix.close(fd)

    def _end_flood(self) -> None:
        self.truncated = True
        self.end()
        for fd in list(self.pipes):
            self._close(fd)
        kept = min(_KEPT, self._limit // 4 + 1)
        for buffer in (self._stdout, self._stderr):
            if len(buffer) > 2 * kept:
                buffer[kept:-kept] = b"\n[... too much output: the command was ended ...]\n"
