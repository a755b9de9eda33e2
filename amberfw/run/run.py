"""One run: a job's trials, written to its folder as they end."""

from collections.abc import Iterator, Sequence
from contextlib import closing

import yaml

from amberfw.errors import AmberError, UsageError
from amberfw.results.files import write_atomically
from amberfw.results.folder import CONFIG, CONTROLS, INFO, TRIALS, RunFolder
from amberfw.results.records import Summary
from amberfw.run.control import control_scenario
from amberfw.run.job import Job, describe
from amberfw.run.observer import Observer
from amberfw.run.pipeline import run_trials
from amberfw.run.rig import Rig, assemble
from amberfw.run.trial import Trial
from amberfw.scenario.load import Scenario, load_suite
from amberfw.trajectory.events import Event


def execute(job: Job, observers: Sequence[Observer] = ()) -> Summary:
    config, folder = job.config, RunFolder(job.folder)
    if (job.folder / INFO).exists():
        raise UsageError(
            f"{job.folder} already holds a run. Choose another folder, or finish that run with "
            f"`amberfw resume {job.folder}`."
        )
    scenarios = load_suite(config.suite.paths, config.only)
    with assemble(config, hidden=[job.folder]) as rig:
        info = describe(job, rig, scenarios)
        scenarios = [scenario for scenario in scenarios if scenario.id not in info.left_out]
        if not scenarios:
            reasons = "; ".join(f"{id}: {why}" for id, why in info.left_out.items())
            raise AmberError(f"This harness can run none of these scenarios. {reasons}.")
        document = config.model_dump(mode="json", by_alias=True)
        write_atomically(job.folder / CONFIG, yaml.safe_dump(document, sort_keys=False))
        folder.write_info(info)
        (job.folder / TRIALS).touch()
        for observer in observers:
            observer.run_started(folder, info, len(scenarios) * config.trials)
        try:
            _record(_plan(job, rig, scenarios), config.concurrency, folder, observers)
        finally:
            summary = folder.write_summary()
            for observer in observers:
                observer.run_ended(folder, summary)
    return summary


def _plan(job: Job, rig: Rig, scenarios: Sequence[Scenario]) -> Iterator[Trial]:
    """Round by round, so that a run cut short has met every scenario about equally often."""
    if job.has_control:
        control = control_scenario(job.config.seed)
        yield from (Trial(rig, control, number) for number in range(job.config.control.trials))
    for number in range(job.config.trials):
        yield from (Trial(rig, scenario, number) for scenario in scenarios)


def _record(
    trials: Iterator[Trial], slots: int, folder: RunFolder, observers: Sequence[Observer]
) -> None:
    def listen(trial: Trial, event: Event) -> None:
        for observer in observers:
            observer.event(trial.scenario.id, trial.number, event)

    with closing(run_trials(trials, slots, listen)) as results:
        for trial, result in results:
            grading = result.grading.model_dump(mode="json")
            folder.trial(trial.scenario.id, trial.number).write(
                result.trajectory, result.diff, grading
            )
            folder.add(result.record, CONTROLS if trial.is_control else TRIALS)
            for observer in () if trial.is_control else observers:
                observer.trial_ended(folder, result.record)
