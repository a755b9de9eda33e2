"""How much of a model x harness sweep is the model's, and how much the harness's."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from amberfw.compare.permutation import Floats
from amberfw.compare.records import Comparison, Decomposition, Effect, Factor
from amberfw.compare.runs import Run, differing_overrides

Cells = dict[tuple[str, str], list[Run]]


def decompositions(runs: Sequence[Run], pairs: Sequence[Comparison]) -> list[Decomposition]:
    """One for each kit under which at least two models each ran on the same two or more harnesses.

    The runs are comparable, and `pairs` holds the verdicts between them.
    """
    grids: dict[str, Cells] = defaultdict(lambda: defaultdict(list))
    for run, settings in zip(runs, differing_overrides(runs), strict=True):
        if run.summary:
            model, harness, kit = (_level(run, f, settings) for f in ("model", "harness", "kit"))
            grids[kit][model, harness].append(run)
    return [found for kit in sorted(grids) if (found := _decompose(kit, grids[kit], pairs))]


def _level(run: Run, factor: str, settings: dict[str, str]) -> str:
    own = [f"{key}={value}" for key, value in settings.items() if key.startswith(f"{factor}.")]
    return " ".join([getattr(run.summary, factor), *own])


def _decompose(kit: str, cells: Cells, pairs: Sequence[Comparison]) -> Decomposition | None:
    models, harnesses = sorted({model for model, _ in cells}), sorted({each for _, each in cells})
    if min(len(models), len(harnesses)) < 2 or len(cells) < len(models) * len(harnesses):
        return None
    scores = np.array(
        [[fmean(r.score or 0 for r in cells[m, h]) for h in harnesses] for m in models]
    )
    variance = round(float(scores.var()), 9)
    names = {run.name for cell in cells.values() for run in cell}
    decided = [
        pair.factors
        for pair in pairs
        if pair.verdict in ("a_better", "b_better") and {pair.a.name, pair.b.name} <= names
    ]

    def effect(factor: Factor, levels: list[str], means: Floats) -> Effect:
        return Effect(
            share=min(1.0, float(means.var()) / variance) if variance else 0.0,
            spread=float(np.ptp(means)),
            means=dict(sorted(zip(levels, means.tolist(), strict=True), key=lambda x: -x[1])),
            shown=[factor] in decided,
        )

    model = effect("model", models, scores.mean(axis=1))
    harness = effect("harness", harnesses, scores.mean(axis=0))
    rest = max(0.0, 1 - model.share - harness.share) if variance else 0.0
    sentence = (
        f"Of the variation between these scores, {_account('model', model)}, "
        f"{_account('harness', harness)}, and {rest:.0%} is particular pairs or noise."
        if variance
        else "Every model and harness scored the same, so there is no variation to divide."
    )
    return Decomposition(kit=kit, model=model, harness=harness, interaction=rest, sentence=sentence)


def _account(factor: Factor, effect: Effect) -> str:
    doubt = "" if effect.shown else ", which may be noise"
    return f"{effect.share:.0%} is the {factor}'s ({effect.spread:.0f} points apart{doubt})"
