"""Seeing a run or a sweep through at the terminal, to its exit status."""

import shlex
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path

from amberfw.cli.console import say, warn
from amberfw.cli.failures import BadJobs, Failures
from amberfw.cli.observers import observers_for
from amberfw.cli.process import hurried
from amberfw.cli.progress import progress
from amberfw.config.run import RunConfig
from amberfw.errors import AmberError, UsageError
from amberfw.results.folder import INFO
from amberfw.run import schedule
from amberfw.run.budget import Budget, Halt
from amberfw.run.job import Job
from amberfw.run.loading import ModelLoader
from amberfw.run.lock import Busy
from amberfw.run.observer import Observer, ObserverGroup
from amberfw.run.run import execute
from amberfw.run.sweep import Sweep, opened, run_jobs, withdraw
from amberfw.run.sweep_plan import PLAN

HURRIED_SECONDS = 3  # for tracking to catch up after Ctrl-C; a resume does the rest
RunJobs = Callable[[Iterable[Job], Observer, Budget, Callable[[Job, AmberError], None]], None]


class Interrupted(AmberError):
    exit_status = 130


def do_run(job: Job, *, resume: bool = False) -> int:
    if job.config.dry_run:
        from amberfw.cli.dry_run import print_run_plan

        print_run_plan(job, resume)
        return 0
    with (
        _offering_resume(job.folder),
        observed(job.config) as observer,
        closing(ModelLoader(observer.notice)) as loader,
    ):
        execute(job, [observer], resume=resume, serve=loader.serve)
    return 0


def do_sweep(sweep: Sweep, run: RunJobs = run_jobs) -> int:
    failures = Failures(sweep)
    if not sweep.jobs:
        raise failures.as_one()
    config = sweep.jobs[0].config
    if any(job.config.dry_run for job in sweep.jobs):
        from amberfw.cli.dry_run import print_plan

        print_plan(sweep)
        failures.tell()
        return 1 if failures else 0

    def failed(job: Job, error: AmberError) -> None:
        observer.job_failed(job.folder)
        failures.add(job, error)

    with (
        _offering_resume(sweep.folder),
        observed(config, failures) as observer,
        opened(sweep),
    ):
        planned = {j.folder: schedule.without_controls(sweep.lacking[j.folder]) for j in sweep.jobs}
        observer.sweep_started(sweep.folder, planned)
        try:
            run(sweep.jobs, observer, Budget(config.budget), failed)
            if not sweep.runs():
                withdraw(sweep)
                raise failures.as_one()
        except Halt:
            failures.tell()
            raise
        finally:
            observer.sweep_ended(sweep.folder, sweep.runs())
        _compare(sweep)
        say(f"Sweep folder: {sweep.folder}")
        if failures:
            raise failures.summary()
    return 0


@contextmanager
def observed(config: RunConfig, *others: Observer) -> Iterator[ObserverGroup]:
    observer = ObserverGroup([*others, progress(), *observers_for(config)], warn)
    interrupted = False
    try:
        yield observer
    except KeyboardInterrupt:
        interrupted = True
        raise
    finally:
        with hurried(HURRIED_SECONDS) if interrupted else nullcontext():
            observer.close()


def _compare(sweep: Sweep) -> None:
    from amberfw.cli.verbs.compare import print_sweep

    baselines = {job.folder: job.baseline for job in sweep.jobs if job.baseline}
    print_sweep([run.path for run in sweep.runs()], baselines)


@contextmanager
def _offering_resume(folder: Path) -> Iterator[None]:
    def offer() -> str:
        resumable = (folder / INFO).exists() or (folder / PLAN).exists()
        return f"\nTo go on: amberfw resume {shlex.quote(str(folder))}" if resumable else ""

    try:
        yield
    except KeyboardInterrupt:
        raise Interrupted(f"Interrupted.{offer()}") from None
    except (UsageError, Busy, BadJobs):
        raise
    except AmberError as error:
        raise AmberError(f"{error}{offer()}") from None
