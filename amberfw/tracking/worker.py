"""The process that talks to MLflow, as amberfw sees it.

Importing mlflow takes seconds of CPU, and a call to it can hang: a process can be killed.
"""

import json
import os
import select
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

import psutil

from amberfw.errors import AmberError
from amberfw.tracking.store import Store

Kind = Literal["running", "ended", "sweep"]  # a sweep is named by the folder of any of its runs


class StoreError(AmberError):
    """The store itself failed, so no other folder would fare better."""


class Worker:
    def __init__(self, patience: float, niceness: int = 0) -> None:
        self._patience, self._niceness = patience, niceness
        self._process: subprocess.Popen[bytes] | None = None

    def sync(self, kind: Kind, path: Path) -> None:
        """Bring MLflow up to date with a folder, or raise an AmberError."""
        try:
            process = self._process or self._start()
            assert process.stdin and process.stdout
            process.stdin.write(json.dumps({"kind": kind, "path": str(path)}).encode() + b"\n")
            self._wait(process)
            failure = json.loads(process.stdout.readline())
        except (OSError, ValueError, psutil.Error) as error:
            self.stop()
            raise StoreError("The process that logs to MLflow ended early.") from error
        if failure:
            raise (StoreError if failure["of_store"] else AmberError)(failure["reason"])

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            process.wait()

    def _start(self) -> "subprocess.Popen[bytes]":
        self._process = subprocess.Popen(
            # -P: a file called mlflow.py or queue.py in the user's folder is not ours to run
            [sys.executable, "-P", "-m", "amberfw.tracking.worker_main"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,  # so that after Ctrl-C it can still log how the run ended
        )
        with suppress(OSError):
            niceness = os.getpriority(os.PRIO_PROCESS, 0) + self._niceness
            os.setpriority(os.PRIO_PROCESS, self._process.pid, niceness)
        return self._process

    def _wait(self, process: "subprocess.Popen[bytes]") -> None:
        """A slow worker is waited for. One that has stopped computing is waiting in vain."""
        assert process.stdout
        watched, answer = psutil.Process(process.pid), select.poll()
        answer.register(process.stdout, select.POLLIN)
        spent, since = 0.0, time.monotonic()
        while not answer.poll(250):
            now = sum(watched.cpu_times()[:2])
            if now > spent + 0.1 or watched.status() == psutil.STATUS_RUNNING:
                spent, since = now, time.monotonic()
            elif time.monotonic() - since > self._patience:
                self.stop()
                raise StoreError(f"{Store.current()} gave no answer in {self._patience:g} s.")
