"""One run: a job's trials, written to its folder as they end."""

import shlex
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from amberfw.errors import AmberError, UsageError
from amberfw.model.serving import serve
from amberfw.results.folder import INFO, RunFolder
from amberfw.results.records import RunInfo, Summary
from amberfw.run import ledger
from amberfw.run.budget import Budget
from amberfw.run.control import CONTROL_ID, control_scenario
from amberfw.run.fingerprint import of_rig, of_run, require_unchanged
from amberfw.run.job import Job, describe
from amberfw.run.lock import claimed
from amberfw.run.observer import Audience, Observer
from amberfw.run.pipeline import run_trials
from amberfw.run.plan import PLAN
from amberfw.run.rig import Choose, Rig, Serve, assemble
from amberfw.run.survey import Survey, survey
from amberfw.run.trial import Trial
from amberfw.run.watch import Watch
from amberfw.sandbox.backends import choose
from amberfw.trajectory.events import Event


def execute(
    job: Job,
    observers: Sequence[Observer] = (),
    *,
    resume: bool = False,
    budget: Budget | None = None,
    serve: Serve = serve,
    choose: Choose = choose,
) -> Summary:
    """Run a job or, with `resume`, what its folder lacks. Raises AmberError if it cannot finish."""
    budget, audience = budget or Budget(job.config.budget), Audience(observers)
    folder, found = RunFolder(job.folder), survey(job.config)
    with claimed(job.folder):
        if not resume:
            require_unused(job.folder)
        earlier = folder.info() if (job.folder / INFO).exists() else None
        if earlier:
            require_unchanged(of_run(earlier), found.fingerprint, job.folder)
        elif job.fingerprint:
            require_unchanged(job.fingerprint, found.fingerprint, job.folder)
        keys = ledger.lacking(job, found.ids) if earlier else ledger.planned(job, found.ids)
        if earlier and not keys:  # though a kill may have come before the summary, or tracking
            audience.run_started(folder, earlier, 0)
            summary = ledger.close(folder, resumed=True)
            audience.run_ended(folder, summary)
            return summary
        if cap := budget.reached():
            raise cap

        hidden = [job.folder.parent if job.sweep else job.folder]
        with assemble(job.config, hidden, serve, choose) as rig:
            info = describe(job, rig, found)
            if earlier:
                require_unchanged(of_rig(earlier), of_rig(info), job.folder)
                ledger.tidy(folder)
            else:
                ledger.begin(job, info)
            run = _Run(folder, rig, found, budget, audience)
            summary = run.through(keys, earlier or info, resumed=earlier is not None)
    if summary.score is None:
        raise AmberError(f"No trial was valid. The last: {folder.trials()[-1].invalid_reason}")
    return summary


def require_unused(folder: Path) -> None:
    for name, kind in ((INFO, "run"), (PLAN, "sweep")):
        if (folder / name).exists():
            raise UsageError(
                f"{folder} already holds a {kind}. Choose another folder, or finish that {kind} "
                f"with `amberfw resume {shlex.quote(str(folder))}`."
            )


class _Run:
    def __init__(
        self, folder: RunFolder, rig: Rig, found: Survey, budget: Budget, observer: Observer
    ) -> None:
        self._folder, self._rig, self._budget, self._observer = folder, rig, budget, observer
        self._scenarios = {scenario.id: scenario for scenario in found.scenarios}
        self._scenarios[CONTROL_ID] = control_scenario(rig.config.seed)

    def through(self, keys: list[ledger.Key], info: RunInfo, *, resumed: bool) -> Summary:
        folder = self._folder
        self._observer.run_started(folder, info, ledger.without_controls(keys))
        try:
            self._record(keys)
            summary = ledger.close(folder, resumed)
        except BaseException:
            with suppress(AmberError):  # the first failure is the one to report
                self._observer.run_ended(folder, self._close_as_far_as_possible(resumed))
            raise
        self._observer.run_ended(folder, summary)
        return summary

    def _close_as_far_as_possible(self, resumed: bool) -> Summary:
        try:
            return ledger.close(self._folder, resumed)
        except ledger.CannotWrite:
            return self._folder.summary()

    def _record(self, keys: list[ledger.Key]) -> None:
        rig, left = self._rig, len(keys)
        watch = Watch(rig, self._budget, self._observer)
        trials = (Trial(rig, self._scenarios[id], number) for id, number in keys)
        results = run_trials(
            trials, rig.config.concurrency, self._hear, play=watch.play, halted=watch.reason_to_stop
        )
        with closing(results), closing(watch):
            for trial, result in results:
                ledger.add(self._folder, result)
                left -= 1
                watch.note(trial, result.record)
                if not trial.is_control:
                    self._observer.trial_ended(self._folder, result.record)
        if left and (reason := watch.reason_to_stop()):
            raise reason

    def _hear(self, trial: Trial, event: Event) -> None:
        self._budget.count(trial, event, self._rig.model.price)
        self._observer.event(trial.scenario.id, trial.number, event)
