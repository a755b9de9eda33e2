"""A run as the statistics see it, whether it came from a run folder or from a CSV file."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean

from amberfw.errors import UsageError
from amberfw.results.folder import CONTROLS, TRIALS, RunFolder
from amberfw.results.records import SUB_SCORES, KitActivity, Summary, TrialRecord
from amberfw.results.totals import known_sum, summarise

SCALE = 1000.0  # of a run's score; a trial's runs to 100


@dataclass(frozen=True)
class Trial:
    """A valid trial. A figure that is unknown is absent."""

    figures: Mapping[str, float]  # score, the sub-scores, tokens, seconds, cost, wasted, redundant
    passed: bool | None = None
    checks: Mapping[str, bool] = field(default_factory=dict)
    kit: KitActivity | None = None

    @property
    def score(self) -> float:
        return self.figures["score"]


@dataclass(frozen=True)
class Scenario:
    """One scenario's results in one run."""

    suite: str
    weight: float
    digest: str
    trials: tuple[Trial, ...]
    invalid: tuple[str, ...] = ()  # the reason for each invalid trial

    def values(self, figure: str = "score") -> list[float]:
        return [trial.figures[figure] for trial in self.trials]

    def mean(self, figure: str = "score") -> float:
        return fmean(self.values(figure))


@dataclass(frozen=True)
class Run:
    name: str
    scenarios: Mapping[str, Scenario]  # those with a trial on disk, by id
    summary: Summary | None = None  # a CSV file has none, and no path
    path: Path | None = None
    notes: tuple[str, ...] = ()

    @property
    def fake(self) -> bool:
        return self.summary is not None and self.summary.fake

    @property
    def complete(self) -> bool:
        return self.summary is None or self.summary.complete

    @property
    def has_kit(self) -> bool:
        return self.summary is not None and self.summary.digests.kit is not None

    @property
    def scored(self) -> dict[str, Scenario]:
        """The scenarios that have a valid trial, in order of id."""
        return {key: self.scenarios[key] for key in sorted(self.scenarios) if self._has_trials(key)}

    @property
    def trials(self) -> list[Trial]:
        return [trial for scenario in self.scenarios.values() for trial in scenario.trials]

    @property
    def invalid(self) -> Counter[str]:
        """How many trials were invalid for each reason."""
        return Counter(reason for each in self.scenarios.values() for reason in each.invalid)

    @property
    def score(self) -> float | None:
        return SCALE / 100 * self.mean("score") if self.trials else None

    def knows(self, figure: str) -> bool:
        return bool(self.trials) and all(figure in trial.figures for trial in self.trials)

    def mean(self, figure: str) -> float:
        """Weighted by difficulty, as the score is."""
        scored = self.scored.values()
        return fmean([s.mean(figure) for s in scored], weights=[s.weight for s in scored])

    def on(self, ids: Iterable[str]) -> "Run":
        """The run on just these scenarios."""
        return replace(self, scenarios={key: self.scenarios[key] for key in sorted(ids)})

    def _has_trials(self, key: str) -> bool:
        return bool(self.scenarios[key].trials)


def load_run(path: Path) -> Run:
    folder = RunFolder(path)
    info, records = folder.info(), folder.trials()
    by_scenario: dict[str, list[TrialRecord]] = defaultdict(list)
    for record in records:
        _check(record, path)
        by_scenario[record.scenario].append(record)
    scenarios = {
        key: Scenario(
            suite=trials[0].suite,
            weight=trials[0].difficulty,
            digest=info.digests.scenarios.get(key, ""),
            trials=tuple(_trial(t) for t in trials if t.valid),
            invalid=tuple(t.invalid_reason or "no reason recorded" for t in trials if not t.valid),
        )
        for key, trials in by_scenario.items()
    }
    summary = summarise(info, records, folder.trials(CONTROLS))
    return Run(info.name, scenarios, summary, path, tuple(info.notes))


def overrides(run: Run) -> dict[str, str]:
    """The run's overrides by key, less those that only say where results go."""
    pairs = (word.partition("=") for word in (run.summary.overrides if run.summary else ()))
    settings = {key.lstrip("+"): value for key, _, value in pairs}
    return {key: value for key, value in settings.items() if not key.startswith(_BOOKKEEPING)}


def differing_overrides(runs: Sequence[Run]) -> list[dict[str, str]]:
    """For each run, those of its overrides that not every run shares."""
    settings = [overrides(run) for run in runs]
    return [
        {key: value for key, value in own.items() if any(s.get(key) != value for s in settings)}
        for own in settings
    ]


def labelled(runs: Sequence[Run]) -> list[Run]:
    """The runs of a sweep, each named by the overrides in which it differs from the others."""
    labels = [
        " ".join(f"{key}={value}" for key, value in own.items()) or run.name
        for run, own in zip(runs, differing_overrides(runs), strict=True)
    ]
    return distinct([replace(run, name=label) for run, label in zip(runs, labels, strict=True)])


def distinct(runs: Sequence[Run]) -> list[Run]:
    """The runs, with a number after each name that more than one of them has."""
    names = Counter(run.name for run in runs)
    return [
        run if names[run.name] == 1 else replace(run, name=f"{run.name} #{number}")
        for number, run in enumerate(runs, 1)
    ]


_BOOKKEEPING = ("hydra.", "hydra/", "tracking")


def _check(record: TrialRecord, path: Path) -> None:
    where = f"{path / TRIALS}: trial {record.trial} of {record.scenario}"
    fix = "Restore the file, or make it again with `amberfw rescore`."
    if record.difficulty <= 0:
        raise UsageError(f"{where} has difficulty {record.difficulty}. {fix}")
    for name in ("score", *SUB_SCORES) if record.valid else ():
        value = getattr(record, name)
        if value is None or not 0 <= value <= 100:
            raise UsageError(f"{where} is valid, but its {name} is {value}, not 0 to 100. {fix}")


def _trial(record: TrialRecord) -> Trial:
    figures = {name: getattr(record, name) for name in ("score", *SUB_SCORES)}
    figures |= {"seconds": record.seconds, "wasted": record.wasted, "redundant": record.redundant}
    tokens = known_sum([record.prompt_tokens, record.completion_tokens])
    # A trial that made no request spent nothing, though no server said so.
    figures |= {"tokens": tokens, "cost": record.cost} if record.steps else {"tokens": 0, "cost": 0}
    known = {name: value for name, value in figures.items() if value is not None}
    return Trial(known, record.passed, record.checks, record.kit)
