"""Serves amberfw's requests, several at a time, until the control socket closes."""

import _signal  # type: ignore[import-not-found]
import posix
import select
import time

from amberfw.sandbox.inside.files import read, write
from amberfw.sandbox.inside.jobs import Job
from amberfw.sandbox.inside.wire import pack, receive, write_all

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

CONTROL = 0


class Executor:
    def __init__(self, output_limit: int, read_limit: int) -> None:
        self._output_limit, self._read_limit = output_limit, read_limit
        self._jobs: list[Job] = []  # those with a process or a pipe left
        self._background: list[Job] = []
        # By request: the job, the deadline, and whether the deadline ends the job.
        self._waits: dict[int, tuple[Job, float, bool]] = {}

    def serve(self) -> None:
        woken, wake = posix.pipe()
        posix.set_blocking(wake, False)
        _signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        _signal.signal(_signal.SIGCHLD, lambda *_: None)
        for number in (_signal.SIGINT, _signal.SIGTERM):  # a careless `pkill python` is survived
            _signal.signal(number, _signal.SIG_IGN)
        self._reply(0, None)
        while True:
            poller = select.poll()
            poller.register(CONTROL, select.POLLIN)
            poller.register(woken, select.POLLIN)
            for job in self._jobs:
                job.listen(poller)
            ready = {fd for fd, _ in poller.poll(self._patience() * 1000)}
            for job in self._jobs:
                for fd in ready:
                    if fd in job.pipes:
                        job.pump(fd)
            if woken in ready:
                posix.read(woken, 4096)
                self._reap()
            if CONTROL in ready:
                request, verb, arguments = receive(CONTROL)
                getattr(self, verb)(request, *arguments)
            self._answer_waits()
            self._jobs = [job for job in self._jobs if job.pipes or job.exit_code is None]

    def end_all(self) -> None:
        for job in self._jobs:
            job.end()

    def run(self, request: int, timeout: float, *command: "Any") -> None:
        self._waits[request] = self._spawn(command), time.monotonic() + timeout, True

    def start(self, request: int, *command: "Any") -> None:
        self._background.append(self._spawn(command))
        self._reply(request, len(self._background))

    def poll(self, request: int, number: int, wait: float) -> None:
        self._waits[request] = self._background[number - 1], time.monotonic() + wait, False

    def stop(self, request: int, number: int) -> None:
        self._background[number - 1].end()
        self.poll(request, number, 10)

    def file(self, request: int, path: str, data: bytes | None) -> None:
        """Reply with the bytes read, with None after writing, or with what went wrong."""
        result: bytes | str | None = None
        try:
            if data is None:
                result = read(path, self._read_limit)
            else:
                write(path, data)
        except OSError as error:
            result = str(error.strerror)
        except ValueError as error:
            result = str(error)
        self._reply(request, result)

    def _spawn(self, command: "tuple[Any, ...]") -> Job:
        self._jobs.append(Job(self._output_limit, *command))
        return self._jobs[-1]

    def _patience(self) -> float:
        now = time.monotonic()
        return max(0, min([3600, *(deadline - now for _, deadline, _ in self._waits.values())]))

    def _reap(self) -> None:
        while True:
            try:
                pid, status = posix.waitpid(-1, posix.WNOHANG)
            except ChildProcessError:
                return
            if not pid:
                return
            for job in self._jobs:
                if job.pid == pid and job.exit_code is None:
                    code = posix.waitstatus_to_exitcode(status)
                    job.exit_code = code if code >= 0 else 128 - code

    def _answer_waits(self) -> None:
        for request, (job, deadline, fatal) in list(self._waits.items()):
            due = time.monotonic() >= deadline
            if job.exit_code is not None or (due and not fatal):
                del self._waits[request]
                self._reply(request, job.collect())
            elif due:
                job.timed_out = True
                job.end()
                self._waits[request] = job, time.monotonic() + 10, False

    def _reply(self, request: int, result: object) -> None:
        write_all(CONTROL, pack((request, result)))
