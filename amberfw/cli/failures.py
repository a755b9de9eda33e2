"""Telling of a sweep's failed jobs: each cause once, however many jobs it hit."""

from collections.abc import Sequence

from amberfw.cli.console import warn
from amberfw.config.secrets import masked
from amberfw.errors import AmberError, UsageError
from amberfw.results.folder import RunFolder
from amberfw.results.records import RunInfo
from amberfw.run.job import Job
from amberfw.run.observer import Observer
from amberfw.run.sweep import Failure, Sweep
from amberfw.text import count


class BadJobs(AmberError):
    """Only jobs that never entered the plan failed, so there is nothing to resume."""


class Failures(Observer):
    """Silent until some job starts: a mistake that hits them all is then one message."""

    def __init__(self, sweep: Sweep) -> None:
        self._sweep, self._all = sweep, list(sweep.refused)
        self._told = 0
        every = [job.overrides for job in sweep.jobs] + [one.overrides for one in sweep.refused]
        self._total, self._shared = len(every), shared_by(every)

    def __bool__(self) -> bool:
        return bool(self._all)

    def add(self, job: Job, error: AmberError) -> None:
        self._all.append(Failure(job.overrides, error))

    def run_started(self, folder: RunFolder, info: RunInfo, planned: int) -> None:
        self.tell()

    def tell(self) -> None:
        for line in self._lines(self._all[self._told :]):
            warn(f"amberfw: {line}")
        self._told = len(self._all)

    def summary(self) -> AmberError:
        kind = BadJobs if len(self._all) == len(self._sweep.refused) else AmberError
        head = f"{len(self._all)} of {count(self._total, 'job')} failed."
        return kind("\n".join([head, *self._lines(self._all)]))

    def as_one(self) -> AmberError:
        """For a sweep in which no job started."""
        errors = [failure.error for failure in self._all]
        kind = UsageError if all(isinstance(e, UsageError) for e in errors) else AmberError
        if len({str(error) for error in errors}) == 1:
            return kind(str(errors[0]))
        return kind("\n".join(["No job could start.", *self._lines(self._all)]))

    def _lines(self, failures: Sequence[Failure]) -> list[str]:
        by_cause: dict[str, list[list[str]]] = {}
        for failure in failures:
            by_cause.setdefault(str(failure.error), []).append(failure.overrides)
        return [f"{self._name(jobs)} failed. {cause}" for cause, jobs in by_cause.items()]

    def _name(self, jobs: list[list[str]]) -> str:
        common = shared_by(jobs) - self._shared
        telling = " ".join(masked(word) for word in jobs[0] if word in common)
        if len(jobs) == 1:
            return f"The job {telling}".strip()
        return count(len(jobs), "job") + (f" with {telling}" if telling else "")


def shared_by(jobs: Sequence[Sequence[str]]) -> set[str]:
    """The overrides that every one of these jobs has."""
    return set(jobs[0]).intersection(*jobs[1:])
