"""Where things go in the plots, in percent, so that text keeps its size at any width."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from amberfw.compare.runs import SCALE
from amberfw.report.rows import Row

# What the cost plot's axis shows: the first of these that every run knows, and not as 0.
SPENDING = ("cost", "tokens", "seconds")


@dataclass(frozen=True)
class Axis:
    ticks: list[float]

    def __call__(self, value: float) -> float:
        low, high = self.ticks[0], self.ticks[-1]
        return round(100 * (value - low) / (high - low), 2)


@dataclass(frozen=True)
class CostPlot:
    figure: str
    axis: Axis
    points: list[tuple[int, Row, float]]  # its number in the legend, the run, what it spent


def axis(values: Iterable[float], most_steps: int = 5) -> Axis:
    """Round ticks that span the values."""
    values = list(values)
    low, high = min(values), max(values)
    rough = (high - low or 1) / most_steps
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    first = math.floor(low / step)
    return Axis([n * step for n in range(first, max(first + 1, math.ceil(high / step)) + 1)])


def score_axis(rows: Sequence[Row]) -> Axis:
    bounds = [end for r in rows if r.interval for end in (r.interval.low, r.interval.high)]
    return axis([*bounds, min(*bounds, SCALE - 100), min(SCALE, max(bounds) + 1)])


def cost_plot(rows: Sequence[Row]) -> CostPlot | None:
    for figure in SPENDING:
        spent = [row.per_trial.get(figure) for row in rows]
        known = [value for value in spent if value is not None and 0 <= value < math.inf]
        if len(known) == len(rows) and any(known):
            points = list(zip(range(1, len(rows) + 1), rows, known, strict=True))
            return CostPlot(figure, axis([0, 1.04 * max(known)]), points)
    return None


def by_model(rows: Sequence[Row]) -> dict[str, list[Row]]:
    """For each model (and kit) that ran on several harnesses, its runs in order of harness."""
    runs = defaultdict(list)
    for row in rows:
        summary = row.summary
        runs[summary.model + ("" if summary.digests.kit is None else f" + {summary.kit}")].append(
            row
        )
    return {
        model: sorted(own, key=lambda row: row.summary.harness)
        for model, own in runs.items()
        if len({(row.summary.harness, row.summary.digests.harness) for row in own}) > 1
    }
