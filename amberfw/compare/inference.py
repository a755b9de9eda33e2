"""From tests to estimates: Holm's correction, the interval as reported, the trials still needed."""

import math
from collections.abc import Sequence
from statistics import fmean

import numpy as np
from scipy.special import ndtri

from amberfw.compare.permutation import ALPHA, DRAWS, Permutations, Stratum, permute
from amberfw.compare.records import Estimate, Verdict
from amberfw.compare.runs import SCALE, Run
from amberfw.compare.unseen import mostly_flat, widen

POWER = 0.8
SMALLEST_WORTH_SETTLING = 20.0  # points
_FEWEST_TO_SHOW = 4  # trials a side, for one scenario alone to show a direction


def strata(a: Run, b: Run, figure: str = "score") -> list[Stratum]:
    """A figure on the 1000 scale, for two runs that have scored the same scenarios."""

    def scaled(run: Run, key: str) -> list[float]:
        return [SCALE / 100 * value for value in run.scenarios[key].values(figure)]

    return [Stratum(each.weight, scaled(a, key), scaled(b, key)) for key, each in a.scored.items()]


def averaged(sample: Sequence[Stratum]) -> list[Stratum]:
    """Each scenario as one observation, which asks about tasks like these."""
    return [Stratum(weight, [fmean(a)], [fmean(b)]) for weight, a, b in sample]


def estimate(samples: Sequence[Sequence[Stratum]], draws: int = DRAWS) -> list[Estimate]:
    """An estimate for each sample, under Holm's correction for how many there are."""
    tests = [permute(sample, family=len(samples), draws=draws) for sample in samples]
    return [
        _estimate(sample, test, level, p)
        for sample, test, (level, p) in zip(samples, tests, holm(tests), strict=True)
    ]


def holm(tests: Sequence[Permutations]) -> list[tuple[float, float]]:
    """For each test, the level at which it is judged and its adjusted p-value.

    Once a test is not rejected the level stays put, so no later interval can exclude 0.
    """
    judged: dict[int, tuple[float, float]] = {}
    standing, adjusted, previous = len(tests), 0.0, (-1.0, ALPHA)
    for rank, index in enumerate(sorted(range(len(tests)), key=lambda i: tests[i].p)):
        test = tests[index]
        level = previous[1] if test.p == previous[0] else ALPHA / standing  # ties are judged alike
        adjusted = min(1.0, max(adjusted, (len(tests) - rank) * test.p))
        judged[index], previous = (level, adjusted), (test.p, level)
        standing -= test.rejects(level)
    return [judged[index] for index in range(len(tests))]


def trials_needed(sample: Sequence[Stratum], result: Estimate) -> tuple[int, float]:
    """About how many trials per scenario would settle a difference of how many points."""
    size = max(abs(result.difference), SMALLEST_WORTH_SETTLING)
    total = sum(stratum.weight for stratum in sample)
    # With n trials a side, the test's statistic has this variance over n.
    variance = sum(2 * (w / total) ** 2 * float(np.var([*a, *b], ddof=1)) for w, a, b in sample)
    needed = variance * (float(ndtri(1 - result.alpha / 2) + ndtri(POWER)) / size) ** 2
    if mostly_flat(sample):  # enough trials to meet a failure that rare
        needed = max(needed, -math.log(result.alpha / 2) * SCALE / size / len(sample))
    now = max(min(len(a), len(b)) for _, a, b in sample)
    whole = max(math.ceil(needed), now + 1, math.ceil(_FEWEST_TO_SHOW / len(sample)))
    step = 10 ** max(0, len(str(whole)) - 2)  # two digits: it is a rough figure
    return math.ceil(whole / step) * step, size


def _estimate(sample: Sequence[Stratum], test: Permutations, alpha: float, p: float) -> Estimate:
    low, high = inverted = test.interval(alpha)
    verdict: Verdict = "b_better" if low > 0 else "a_better" if high < 0 else "not_enough_data"
    low, high = widen(sample, test.difference, low, high, alpha)
    return Estimate(
        verdict=verdict,
        difference=test.difference,
        low=max(low, -SCALE),
        high=min(high, SCALE),
        p=p,
        alpha=alpha,
        widened=(low, high) != inverted,
    )
