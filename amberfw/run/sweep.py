"""A sweep: its jobs checked, ordered by model, and run so that one failure loses no other."""

import os
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from amberfw.config.grid import Point
from amberfw.errors import AmberError, UsageError
from amberfw.results.folder import INFO, RunFolder
from amberfw.run import saving, schedule
from amberfw.run.budget import Budget, Halt
from amberfw.run.job import Job
from amberfw.run.loading import ModelLoader, in_order_of_loading, load_key, with_its_file
from amberfw.run.lock import claimed
from amberfw.run.observer import Observer
from amberfw.run.run import execute, require_unused
from amberfw.run.scope import scope_of
from amberfw.run.sweep_plan import PLAN, Plan, PlannedJob, write_plan
from amberfw.sandbox.backends import choose
from amberfw.scenario.load import load_suite
from amberfw.text import one_line


@dataclass(frozen=True)
class Failure:
    overrides: list[str]
    error: AmberError


@dataclass
class Sweep:
    folder: Path
    jobs: list[Job]
    lacking: dict[Path, list[schedule.Key]]  # the trials still to run, by the job's folder
    refused: list[Failure] = field(default_factory=list)  # jobs that are not in the plan
    resumed: bool = False

    def runs(self) -> list[RunFolder]:
        return [RunFolder(job.folder) for job in self.jobs if (job.folder / INFO).exists()]


def plan_sweep(folder: Path, points: Iterable[Point]) -> Sweep:
    """Writes nothing."""
    sweep, id, load = Sweep(folder, [], {}), uuid.uuid4().hex, cache(load_suite)
    for point in points:
        try:
            if isinstance(point.config, AmberError):
                raise point.config
            config = with_its_file(point.config)
            load_key(config.model)
            scope = scope_of(config, load)
        except AmberError as error:
            sweep.refused.append(Failure(point.overrides, error))
            continue
        if point.folder in sweep.lacking or point.folder == folder:
            raise UsageError("hydra.sweep.subdir must give each job a folder of its own.")
        job = Job(config, point.folder, point.overrides, id, scope.fingerprint, point.baseline)
        sweep.jobs.append(job)
        sweep.lacking[job.folder] = schedule.planned(job, scope.ids)
    order = in_order_of_loading([job.config.model for job in sweep.jobs])
    return replace(sweep, jobs=[sweep.jobs[position] for position in order])


@contextmanager
def opened(sweep: Sweep) -> Iterator[None]:
    """The sweep's folder, locked and holding its plan."""
    with claimed(sweep.folder):
        if not sweep.resumed:
            for folder in (sweep.folder, *(job.folder for job in sweep.jobs)):
                require_unused(folder)
            with saving.writing(sweep.folder):
                write_plan(sweep.folder, _as_plan(sweep))
        yield


def withdraw(sweep: Sweep) -> None:
    """A new sweep in which no job could start leaves nothing behind."""
    if not (sweep.resumed or sweep.runs()):
        (sweep.folder / PLAN).unlink()


def run_jobs(
    jobs: Iterable[Job],
    observer: Observer,
    budget: Budget,
    failed: Callable[[Job, AmberError], None],
) -> None:
    """Raises Halt at a cap or a full disk. Every other error is one job's alone."""
    probed = cache(choose)  # once a sweep, since the model waits meanwhile
    with closing(ModelLoader(observer.notice)) as loader:
        for job in jobs:
            try:
                execute(
                    job, [observer], resume=True, budget=budget, serve=loader.serve, choose=probed
                )
            except Halt:
                raise
            except AmberError as error:
                failed(job, error)
            except Exception as error:
                failed(job, AmberError(f"{type(error).__name__}: {one_line(str(error), 400)}"))


def _as_plan(sweep: Sweep) -> Plan:
    jobs = [
        PlannedJob(
            folder=os.path.relpath(job.folder, sweep.folder),
            baseline=job.baseline and os.path.relpath(job.baseline, sweep.folder),
            overrides=job.overrides,
            config=job.config.document(),
            fingerprint=job.fingerprint,
        )
        for job in sweep.jobs
    ]
    return Plan(id=sweep.jobs[0].sweep or "", working_folder=str(Path.cwd()), jobs=jobs)
