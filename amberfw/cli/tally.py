"""How far a run or sweep has come, at a cost per trial that does not grow with their number."""

import time
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path

from amberfw.results.records import TrialRecord


class Tally:
    def __init__(self) -> None:
        self.done = self.total = 0  # over the whole sweep
        self._left: dict[Path, int] = {}
        self._began: float | None = None
        self._scores: dict[str, tuple[float, int]] = {}  # of this run: each scenario's sum, count
        self._weighted = self._weights = 0.0

    def plan(self, planned: Mapping[Path, int]) -> None:
        """So many more trials will run in these folders."""
        for folder, trials in planned.items():
            self.total += trials - self._left.get(folder, 0)
            self._left[folder] = trials

    def start_run(self, earlier: list[TrialRecord]) -> None:
        self._began = self._began or time.monotonic()
        self._scores, self._weighted, self._weights = {}, 0.0, 0.0
        for record in earlier:
            self._score(record)

    def add(self, folder: Path, record: TrialRecord) -> None:
        self.done += 1
        self._left[folder] -= 1
        self._score(record)

    def standing(self) -> str:
        """This run's score, and the time left for the whole sweep."""
        score = f"{10 * self._weighted / self._weights:.0f} so far" if self._weights else None
        if not (self.done and self._began):
            return score or ""
        left = (time.monotonic() - self._began) / self.done * (self.total - self.done)
        return f"{score or 'no score yet'}, {timedelta(seconds=round(left))} left"

    def _score(self, record: TrialRecord) -> None:
        if not record.valid or record.score is None:
            return
        total, trials = self._scores.get(record.scenario, (0.0, 0))
        self._scores[record.scenario] = total + record.score, trials + 1
        before = total / trials if trials else 0.0
        self._weighted += record.difficulty * ((total + record.score) / (trials + 1) - before)
        self._weights += 0 if trials else record.difficulty
