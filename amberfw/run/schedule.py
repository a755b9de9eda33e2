"""Which trials a job has, in what order, and which of them its folder still lacks."""

from collections.abc import Sequence

from amberfw.results.folder import CONTROLS, TRIALS, RunFolder
from amberfw.run.control import CONTROL_ID
from amberfw.run.job import Job

Key = tuple[str, int]  # a scenario's id, and the trial's number


def planned(job: Job, ids: Sequence[str]) -> list[Key]:
    """Round by round, so that a run cut short has met every scenario about equally often."""
    controls = job.config.control.trials if job.has_control else 0
    rounds = [(id, number) for number in range(job.config.trials) for id in ids]
    return [*((CONTROL_ID, number) for number in range(controls)), *rounds]


def lacking(job: Job, ids: Sequence[str]) -> list[Key]:
    """Invalid trials come last: they may fail again, which must not hold the others back."""
    folder, keys = RunFolder(job.folder), planned(job, ids)
    valid = {(t.scenario, t.trial): t.valid for n in (CONTROLS, TRIALS) for t in folder.trials(n)}
    return sorted((key for key in keys if not valid.get(key)), key=valid.__contains__)


def without_controls(keys: Sequence[Key]) -> int:
    return sum(id != CONTROL_ID for id, _ in keys)
