"""The observer that keeps the leaderboard under outputs/ up to date, from another process."""

import importlib
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from amberfw.errors import AmberError
from amberfw.resources import PACKAGE
from amberfw.results.folder import RunFolder
from amberfw.results.records import Summary, TrialRecord
from amberfw.run.observer import Observer
from amberfw.text import one_line

OUTPUTS = Path("outputs")
PAGE = "leaderboard.html"
SOON, NOW = b".", b"!"  # the orders that the worker takes
NICENESS = 5
GRACE = 1.5  # seconds that the worker gets for the last refresh, before we do it ourselves
WORKER = "amberfw.report.leaderboard"  # not imported until then: it brings numpy and scipy

Say = Callable[[str], None]


class Refresher(Observer):
    """Its hooks write one byte to a pipe. The worker ends when the pipe does, however we end."""

    def __init__(self, say: Say | None, warn: Say, outputs: Path = OUTPUTS) -> None:
        self._say, self._warn = say, warn
        self._page, self._root = outputs / PAGE, outputs.resolve()
        self._worker: subprocess.Popen[bytes] | None = None

    def trial_ended(self, folder: RunFolder, record: TrialRecord) -> None:
        self._order(SOON, folder)

    def run_ended(self, folder: RunFolder, summary: Summary) -> None:
        self._order(NOW, folder)

    def close(self) -> None:
        worker, self._worker = self._worker, None
        if worker is None:
            return
        with worker:
            try:
                with suppress(subprocess.TimeoutExpired):
                    worker.communicate(timeout=GRACE)
            finally:
                worker.kill()
        if worker.returncode and isinstance(sys.exception(), KeyboardInterrupt):
            self._warn(f"amberfw: {self._page} will catch up with the next run.")
            return
        try:
            if worker.returncode:  # no model waits now, and a busy machine starves the worker
                importlib.import_module(WORKER).refresh(self._root)
        except (AmberError, OSError) as error:
            self._warn(
                f"amberfw: {self._page} is not up to date. {one_line(str(error), 300)}\n"
                "The results are whole on disk. For a report on them: amberfw report"
            )
        else:
            if self._say:
                self._say(f"Leaderboard: {self._page}")

    def _order(self, order: bytes, folder: RunFolder) -> None:
        if folder.path.resolve().is_relative_to(self._root):
            self._worker = self._worker or self._start()
            assert self._worker.stdin
            with suppress(BlockingIOError, BrokenPipeError):  # it has orders enough, or is gone
                os.write(self._worker.stdin.fileno(), order)

    def _start(self) -> subprocess.Popen[bytes]:
        search = filter(None, [str(PACKAGE.parent), os.environ.get("PYTHONPATH")])
        worker = subprocess.Popen(
            [sys.executable, "-P", "-m", WORKER, str(self._root)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(search)},
            process_group=0,  # an interrupted run still reaches the leaderboard
        )
        assert worker.stdin
        os.set_blocking(worker.stdin.fileno(), False)
        with suppress(OSError):
            ours = os.getpriority(os.PRIO_PROCESS, 0)
            os.setpriority(os.PRIO_PROCESS, worker.pid, ours + NICENESS)
        return worker
