"""How long a job's trials should take, going by earlier runs of the same model."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import fmean

from amberfw.errors import AmberError
from amberfw.results.folder import INFO, RunFolder
from amberfw.run.control import CONTROL_ID
from amberfw.run.fingerprint import config_digests
from amberfw.run.job import Job
from amberfw.run.schedule import Key

DEEPEST = 3  # a day's folder, a sweep's, a run's


class History:
    def __init__(self, roots: Iterable[Path]) -> None:
        # By model; by model and scenario; by model, scenario and harness.
        self._seconds: dict[tuple[str, ...], list[float]] = defaultdict(list)
        for run in {folder for root in roots for folder in _runs(root.resolve(), DEEPEST)}:
            with suppress(AmberError, KeyError):
                digests = run.info().config_digests
                for trial in (trial for trial in run.trials() if trial.valid):
                    for key in _keys(digests, trial.scenario):
                        self._seconds[key].append(trial.seconds)

    def seconds(self, job: Job, trials: Sequence[Key]) -> float | None:
        """None if this model has never run."""
        digests, total = config_digests(job.config), 0.0
        for scenario in (id for id, _ in trials if id != CONTROL_ID):
            known = next(filter(None, map(self._seconds.get, _keys(digests, scenario))), None)
            if known is None:
                return None
            total += fmean(known)
        return total / job.config.concurrency


def _keys(digests: dict[str, str], scenario: str) -> list[tuple[str, ...]]:
    """The most telling first."""
    key = (digests["model"], scenario, digests["harness"])
    return [key, key[:2], key[:1]]


def _runs(folder: Path, depth: int) -> Iterator[RunFolder]:
    with suppress(OSError):
        if (folder / INFO).is_file():
            yield RunFolder(folder)
        elif depth:
            for child in folder.iterdir():
                if not child.name.startswith(".") and child.is_dir() and not child.is_symlink():
                    yield from _runs(child, depth - 1)
