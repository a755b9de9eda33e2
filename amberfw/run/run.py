"""One run: a job's trials, written to its folder as they end."""

import shlex
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from amberfw.errors import AmberError, UsageError
from amberfw.model.serving import serve
from amberfw.results.folder import INFO, RunFolder
from amberfw.results.records import RunInfo, Summary
from amberfw.run import saving, schedule
from amberfw.run.budget import Budget
from amberfw.run.control import CONTROL_ID, control_scenario
from amberfw.run.fingerprint import of_rig, of_run, require_unchanged
from amberfw.run.job import Job, describe
from amberfw.run.lock import claimed
from amberfw.run.observer import Observer, ObserverGroup
from amberfw.run.pipeline import run_trials
from amberfw.run.rig import Choose, Rig, Serve, assemble
from amberfw.run.scope import Scope, scope_of
from amberfw.run.supervisor import Supervisor
from amberfw.run.sweep_plan import PLAN
from amberfw.run.trial import Trial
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
    budget, observer = budget or Budget(job.config.budget), ObserverGroup(observers)
    folder, scope = RunFolder(job.folder), scope_of(job.config)
    with claimed(job.folder):
        if not resume:
            require_unused(job.folder)
        earlier = folder.info() if (job.folder / INFO).exists() else None
        if earlier:
            require_unchanged(of_run(earlier), scope.fingerprint, job.folder)
        elif job.fingerprint:
            require_unchanged(job.fingerprint, scope.fingerprint, job.folder)
        keys = schedule.lacking(job, scope.ids) if earlier else schedule.planned(job, scope.ids)
        if earlier and not keys:  # though a kill may have come before the summary, or tracking
            observer.run_started(folder, earlier, 0)
            summary = saving.close(folder, resumed=True)
            observer.run_ended(folder, summary)
            return summary
        if cap := budget.reached():
            raise cap

        hidden = [job.folder.parent if job.sweep else job.folder]
        with assemble(job.config, hidden, serve, choose) as rig:
            info = describe(job, rig, scope)
            if earlier:
                require_unchanged(of_rig(earlier), of_rig(info), job.folder)
                saving.tidy(folder)
            else:
                saving.begin(job, info)
            run = _Run(folder, rig, scope, budget, observer)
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
        self, folder: RunFolder, rig: Rig, scope: Scope, budget: Budget, observer: Observer
    ) -> None:
        self._folder, self._rig, self._budget, self._observer = folder, rig, budget, observer
        self._scenarios = {scenario.id: scenario for scenario in scope.scenarios}
        self._scenarios[CONTROL_ID] = control_scenario(rig.config.seed)

    def through(self, keys: list[schedule.Key], info: RunInfo, *, resumed: bool) -> Summary:
        folder = self._folder
        self._observer.run_started(folder, info, schedule.without_controls(keys))
        try:
            self._record(keys)
            summary = saving.close(folder, resumed)
        except BaseException:
            with suppress(AmberError):  # the first failure is the one to report
                self._observer.run_ended(folder, self._close_as_far_as_possible(resumed))
            raise
        self._observer.run_ended(folder, summary)
        return summary

    def _close_as_far_as_possible(self, resumed: bool) -> Summary:
        try:
            return saving.close(self._folder, resumed)
        except saving.CannotWrite:
            return self._folder.summary()

    def _record(self, keys: list[schedule.Key]) -> None:
        rig, left = self._rig, len(keys)
        supervisor = Supervisor(rig, self._budget, self._observer)
        trials = (Trial(rig, self._scenarios[id], number) for id, number in keys)
        results = run_trials(
            trials,
            rig.config.concurrency,
            self._hear,
            play=supervisor.play,
            halted=supervisor.reason_to_stop,
        )
        with closing(results), closing(supervisor):
            for trial, result in results:
                saving.add(self._folder, result)
                left -= 1
                supervisor.note(trial, result.record)
                if not trial.is_control:
                    self._observer.trial_ended(self._folder, result.record)
        if left and (reason := supervisor.reason_to_stop()):
            raise reason

    def _hear(self, trial: Trial, event: Event) -> None:
        self._budget.count(trial, event, self._rig.model.price)
        self._observer.event(trial.scenario.id, trial.number, event)
