"""Handing a sweep's jobs to one of Hydra's launchers, such as Ray's or submitit's."""

import contextlib
import os
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from hydra._internal.callbacks import Callbacks
from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig, open_dict

from amberfw.cli.running import RunJobs, observed
from amberfw.config.compose import Composer, resolved
from amberfw.config.run import BudgetConfig
from amberfw.config.secrets import refuse_secrets
from amberfw.errors import AmberError, UsageError
from amberfw.run.budget import Budget
from amberfw.run.job import Job
from amberfw.run.observer import Observer
from amberfw.run.sweep import run_jobs
from amberfw.text import one_line


@dataclass(frozen=True)
class Task:
    """Hydra's task function. It travels to each worker, and runs that worker's job."""

    jobs: list[Job]
    working_folder: Path
    began: float

    def __call__(self, composed: DictConfig) -> tuple[str, int] | None:
        """The job's error and its exit status, if it failed."""
        job, errors = self.jobs[HydraConfig.get().job.num], []
        with contextlib.suppress(OSError):
            os.chdir(self.working_folder)
        budget = Budget(_share(job.config.budget, len(self.jobs)), self.began)
        with observed(job.config) as observer:
            try:
                run_jobs([job], observer, budget, lambda _, error: errors.append(error))
            except AmberError as error:
                errors.append(error)
        return (str(errors[0]), errors[0].exit_status) if errors else None


def spread_by(composer: Composer, master: DictConfig, folder: Path) -> RunJobs:
    # submitit stores these in the sweep's folder.
    refuse_secrets({key: resolved(master, key) for key in ("hydra.job.env_set", "hydra.launcher")})
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    with open_dict(master):
        master.hydra.mode = RunMode.MULTIRUN
        master.hydra.sweep.dir = str(folder)
        master.hydra.overrides.hydra.append(f"hydra.sweep.dir='{folder}'")

    def run(
        planned: Iterable[Job], _: Observer, __: Budget, failed: Callable[[Job, AmberError], None]
    ) -> None:
        jobs = sorted(planned, key=lambda job: (len(str(job.folder)), job.folder))
        context = HydraContext(composer.loader, Callbacks(master))
        task = Task(jobs, Path.cwd(), time.time())
        try:
            launcher = Plugins.instance().instantiate_launcher(context, task, master)
            returns = launcher.launch([job.overrides for job in jobs], initial_job_idx=0)
            outcomes = [each.return_value for each in returns]
        except Exception as error:
            raise AmberError(f"The launcher failed: {one_line(str(error), 600)}") from None
        finally:
            for job in jobs:  # the launcher makes a folder even for a job that cannot start
                with contextlib.suppress(OSError):
                    job.folder.rmdir()
        for job, outcome in zip(jobs, outcomes, strict=True):
            if outcome:
                failed(job, (UsageError if outcome[1] == 2 else AmberError)(outcome[0]))

    return run


def _share(caps: BudgetConfig, jobs: int) -> BudgetConfig:
    """Jobs that run apart cannot pool their spending, so each gets an equal part."""
    return BudgetConfig(
        seconds=caps.seconds,
        tokens=caps.tokens and max(1, caps.tokens // jobs),
        cost=caps.cost and caps.cost / jobs,
    )
