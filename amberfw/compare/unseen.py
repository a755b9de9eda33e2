"""Room in an interval for outcomes that no trial happened to show.

Rearranging equal scores says nothing of how far they could spread: two runs at the ceiling would
get the interval [0, 0]. The margins here mend that, and never carry an end across 0.
"""

import math
from collections.abc import Sequence
from statistics import fmean

import numpy as np
from scipy.special import ndtri

from amberfw.compare.permutation import Stratum
from amberfw.compare.runs import SCALE

ENOUGH_VARYING = 15  # scenarios, for their spread to speak for the rest
ENOUGH_TRIALS = 10  # in each run, likewise


def widen(
    sample: Sequence[Stratum], difference: float, low: float, high: float, alpha: float
) -> tuple[float, float]:
    weights = [stratum.weight for stratum in sample]
    counts = [len(s.a) for s in sample], [len(s.b) for s in sample]
    # The largest share of a run's trials that an outcome could have, and still go unseen.
    in_a, in_b = (1 - (alpha / 2) ** (1 / effective_count(weights, each)) for each in counts)
    below = above = 0.0
    if 0 in (low, high) or mostly_flat(sample) or min(map(sum, counts)) < ENOUGH_TRIALS:
        a = fmean([fmean(stratum.a) for stratum in sample], weights=weights)
        b = fmean([fmean(stratum.b) for stratum in sample], weights=weights)
        seen = float(ndtri(1 - alpha / 2)) * _standard_error(sample)
        below = math.hypot(seen, max(in_b * b, in_a * (SCALE - a)))
        above = math.hypot(seen, max(in_a * a, in_b * (SCALE - b)))
    if low > 0 or high < 0:
        share = abs(difference) * max(in_a, in_b)  # the gain itself may fail that often
        below = share if low > 0 else max(below, share)
        above = share if high < 0 else max(above, share)
    return min(low, difference - below), max(high, difference + above)


def effective_count(weights: Sequence[float], counts: Sequence[int]) -> float:
    """How many trials of equal weight these are worth (Kish)."""
    return sum(weights) ** 2 / sum(w * w / n for w, n in zip(weights, counts, strict=True))


def mostly_flat(sample: Sequence[Stratum]) -> bool:
    varying = sum(len({*a, *b}) > 1 for _, a, b in sample)
    return varying < ENOUGH_VARYING and 2 * varying <= len(sample)


def _standard_error(sample: Sequence[Stratum]) -> float:
    """Of the difference, from the noise that each run shows within its scenarios."""
    variance = sum(
        weight**2 * float(np.var(scores, ddof=1)) / len(scores)
        for weight, *sides in sample
        for scores in sides
        if len(scores) > 1
    )
    return math.sqrt(variance) / sum(stratum.weight for stratum in sample)
