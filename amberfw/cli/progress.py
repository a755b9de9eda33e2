"""What the terminal shows of a run: live progress, or plain lines when it is not a terminal."""

import time
from datetime import timedelta

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from amberfw.cli.console import out, say
from amberfw.report.run_table import FAKE_NOTICE, print_run, result_word
from amberfw.results.folder import RunFolder
from amberfw.results.records import RunInfo, Summary, TrialRecord
from amberfw.results.totals import weighted_mean
from amberfw.run.observer import Observer
from amberfw.text import count, printable
from amberfw.trajectory.events import Event, Reply, Start


def progress() -> Observer:
    return LiveProgress() if out.is_terminal else PlainProgress()


class PlainProgress(Observer):
    def run_started(self, folder: RunFolder, info: RunInfo, planned: int) -> None:
        self._planned, self._began = planned, time.monotonic()
        self._records: list[TrialRecord] = []
        say(f"\nRun {info.name}: {count(planned, 'trial')}, sandbox {info.sandbox}")
        if info.fake:
            say(FAKE_NOTICE)

    def trial_ended(self, folder: RunFolder, record: TrialRecord) -> None:
        self._records.append(record)
        self._show(record)

    def run_ended(self, folder: RunFolder, summary: Summary) -> None:
        print_run(out, summary, folder.trials())
        say(f"Run folder: {folder.path}")

    def _show(self, record: TrialRecord) -> None:
        position = f"[{len(self._records)}/{self._planned}]"
        say(f"{position} {record.scenario}: {result_word([record])}; {self._standing()}")

    def _standing(self) -> str:
        score, done = weighted_mean(self._records), len(self._records)
        left = (time.monotonic() - self._began) / done * (self._planned - done)
        so_far = "no score yet" if score is None else f"{10 * score:.0f} so far"
        return f"{so_far}, {timedelta(seconds=round(left))} left"


class LiveProgress(PlainProgress):
    def run_started(self, folder: RunFolder, info: RunInfo, planned: int) -> None:
        super().run_started(folder, info, planned)
        self._steps: dict[tuple[str, int], int] = {}
        self._bar = Progress(
            BarColumn(20),
            MofNCompleteColumn(),
            TextColumn("{task.fields[standing]}", markup=False),
            TextColumn("{task.description}", markup=False),
            console=out,
            transient=True,
        )
        self._task = self._bar.add_task("", total=planned, standing="")
        self._bar.start()

    def event(self, scenario: str, trial: int, event: Event) -> None:
        if isinstance(event, Start | Reply):
            step = self._steps[scenario, trial] = self._steps.get((scenario, trial), 0) + 1
            self._bar.update(self._task, description=printable(f"{scenario}, step {step}"))

    def run_ended(self, folder: RunFolder, summary: Summary) -> None:
        self._bar.stop()
        super().run_ended(folder, summary)

    def _show(self, record: TrialRecord) -> None:
        self._steps.pop((record.scenario, record.trial), None)
        self._bar.update(self._task, advance=1, standing=self._standing())
