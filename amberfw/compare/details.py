"""Where a difference comes from, and what it cost. Both runs have scored the same scenarios."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from amberfw.compare.inference import estimate, strata
from amberfw.compare.records import Change, CheckShares, HookActivity, KitReport, Part, Ratio
from amberfw.compare.runs import SCALE, Run, Trial
from amberfw.results.records import SUB_SCORES

CEILING = 95.0  # of a trial's 100
SPENDING = ("tokens", "seconds", "cost", "wasted", "redundant")


def by_suite(a: Run, b: Run) -> list[Part]:
    names = sorted({scenario.suite for scenario in a.scenarios.values()})
    if len(names) < 2:
        return []
    members = [[key for key, each in a.scenarios.items() if each.suite == name] for name in names]
    sides = [(a.on(keys), b.on(keys)) for keys in members]
    results = estimate([strata(*pair) for pair in sides])
    return [
        Part(**dict(result), name=name or "(none)", a=in_a.score or 0, b=in_b.score or 0)
        for name, (in_a, in_b), result in zip(names, sides, results, strict=True)
    ]


def by_sub_score(a: Run, b: Run) -> list[Part]:
    names = [name for name in SUB_SCORES if a.knows(name) and b.knows(name)]
    parts = []
    for name, result in zip(names, estimate([strata(a, b, name) for name in names]), strict=True):
        fields = dict(result)
        fields |= {key: fields[key] * 100 / SCALE for key in ("difference", "low", "high")}
        parts.append(Part(**fields, name=name, a=a.mean(name), b=b.mean(name)))
    return parts


def moved(a: Run, b: Run) -> list[Change]:
    means = {key: (each.mean(), b.scenarios[key].mean()) for key, each in a.scenarios.items()}
    effect = {key: round(a.scenarios[key].weight * abs(y - x), 9) for key, (x, y) in means.items()}
    order = sorted(filter(effect.get, effect), key=lambda key: -effect[key])
    return [Change(name=key, a=means[key][0], b=means[key][1]) for key in order]


def ratios(a: Run, b: Run) -> list[Ratio]:
    def per_trial(run: Run, figure: str) -> float | None:
        return fmean(s.mean(figure) for s in run.scenarios.values()) if run.knows(figure) else None

    figures = [(name, per_trial(a, name), per_trial(b, name)) for name in SPENDING]
    return [
        Ratio(name=name, a=x, b=y, ratio=y / x if x and y is not None else None)
        for name, x, y in figures
    ]


def at_the_ceiling(a: Run, b: Run) -> list[str]:
    def at_the_top(trial: Trial) -> bool:
        flawless = trial.passed and trial.checks and all(trial.checks.values())
        return bool(flawless) or trial.score >= CEILING

    return [
        key
        for key, scenario in a.scenarios.items()
        if all(map(at_the_top, scenario.trials + b.scenarios[key].trials))
    ]


def kit_report(a: Run, b: Run) -> KitReport:
    shares = [_shares(key, each.trials, b.scenarios[key].trials) for key, each in a.scored.items()]
    return KitReport(a=_hooks(a), b=_hooks(b), scenarios=shares)


def _shares(scenario: str, a: Sequence[Trial], b: Sequence[Trial]) -> CheckShares:
    def held(trials: Sequence[Trial], *checks: str) -> float | None:
        results = [trial.checks[key] for trial in trials for key in checks if key in trial.checks]
        return fmean(results) if results else None

    ids = list(dict.fromkeys(key for trial in (*a, *b) for key in trial.checks))
    checks = [Change(name=key, a=held(a, key), b=held(b, key)) for key in ids]
    return CheckShares(name=scenario, a=held(a, *ids), b=held(b, *ids), checks=checks)


def _hooks(run: Run) -> HookActivity:
    kits = [trial.kit for trial in run.trials if trial.kit]
    return HookActivity(
        denials=sum(kit.denials for kit in kits),
        stops_sent_back=sum(kit.stops_sent_back for kit in kits),
        hook_errors=sum(kit.hook_errors for kit in kits),
        false_claims=dict(Counter(c for kit in kits for c in kit.false_claims).most_common()),
    )
