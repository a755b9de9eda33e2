"""The observer that keeps the leaderboard under outputs/ up to date, from another process."""

import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from amberfw.resources import PACKAGE
from amberfw.results.folder import RunFolder
from amberfw.results.records import Summary, TrialRecord
from amberfw.run.observer import Observer
from amberfw.text import one_line

OUTPUTS = Path("outputs")
PAGE = "leaderboard.html"
SOON, NOW = b".", b"!"  # the orders that the worker takes
NICENESS = 5
PATIENCE = 120.0  # seconds to wait for the last refresh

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
                complaint = worker.communicate(timeout=PATIENCE)[1].decode(errors="replace")
            except subprocess.TimeoutExpired:
                complaint = f"It took over {PATIENCE:.0f} s."
            finally:
                worker.kill()
        if worker.returncode:
            why = one_line(complaint.strip().rpartition("\n")[2], 300) or "It was stopped."
            self._warn(
                f"amberfw: {self._page} is not up to date. {why}\n"
                "The results are whole on disk. For a report on them: amberfw report"
            )
        elif self._say:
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
            [sys.executable, "-P", "-m", "amberfw.report.leaderboard", str(self._root)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(search)},
            process_group=0,  # an interrupted run still reaches the leaderboard
        )
        assert worker.stdin
        os.set_blocking(worker.stdin.fileno(), False)
        with suppress(OSError):
            ours = os.getpriority(os.PRIO_PROCESS, 0)
            os.setpriority(os.PRIO_PROCESS, worker.pid, ours + NICENESS)
        return worker
