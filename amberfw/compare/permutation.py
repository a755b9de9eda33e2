"""A permutation test within scenarios, and the interval that inverts it.

A rearrangement swaps some of A's trials of a scenario for as many of B's. Its *pivot* is the
weighted mean of (the B score swapped - the A score swapped). Were every B score lowered by d, that
rearrangement would be as extreme as the data exactly when d passes the pivot. So the p-value counts
the pivots beyond 0, and the interval's ends are order statistics of the same pivots.
With one trial a side this is the paired sign-flip test.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

ALPHA = 0.05
DRAWS = 200_000  # up to this many rearrangements, all are tried and the test is exact
_FEWEST_DRAWS = 40_000
_WORK = 2_000_000  # draws times blocks
_BLOCK = 4096  # small scenarios are merged into blocks of this many rearrangements
_POOL = 20_000  # a scenario with more rearrangements than this is sampled
_SEED = 0
_DECIMALS = 9  # so that a tie stays a tie in floating point

Floats = NDArray[np.float64]


class Stratum(NamedTuple):
    """One scenario's scores in the two runs."""

    weight: float
    a: Sequence[float]
    b: Sequence[float]


@dataclass(frozen=True)
class Permutations:
    difference: float  # B minus A
    p: float  # two-sided
    total: int
    lowest: Floats  # the outermost pivots at each end, from the outside in
    highest: Floats

    def rejects(self, alpha: float) -> bool:
        return self.p < 1 and round(self.p * self.total / 2) <= _tail(alpha, self.total)

    def interval(self, alpha: float) -> tuple[float, float]:
        """Every shift that the test accepts at this level, which is ALPHA or stricter."""
        tail = _tail(alpha, self.total)
        low, high = float(self.lowest[tail]), float(self.highest[tail])
        return min(low, self.difference), max(high, self.difference)

    def mirrored(self) -> "Permutations":
        return Permutations(0 - self.difference, self.p, self.total, -self.highest, -self.lowest)


def permute(strata: Sequence[Stratum], *, family: int = 1, draws: int = DRAWS) -> Permutations:
    """The test. `family` is the number of tests that will share ALPHA, each needing more draws."""
    # One fixed order, so neither the order of the rows nor that of A and B changes a draw.
    forward = sorted((weight, sorted(a), sorted(b)) for weight, a, b in strata)
    backward = sorted((weight, b, a) for weight, a, b in forward)
    ordered = [Stratum(*stratum) for stratum in min(forward, backward)]
    pivots = _pivots(ordered, draws, at_least=round(10 * family / ALPHA))
    if forward == backward:
        pivots = np.concatenate([pivots, -pivots])
    result = _summarise(_difference(ordered), pivots)
    return result if forward <= backward else result.mirrored()


def _tail(alpha: float, total: int) -> int:
    """The most rearrangements that may be as extreme as the data, for the test to reject."""
    return math.floor(alpha / 2 * total + 1e-9)


def _difference(strata: Sequence[Stratum]) -> float:
    gaps = [fmean(b) - fmean(a) for _, a, b in strata]
    return round(fmean(gaps, weights=[stratum.weight for stratum in strata]), _DECIMALS) + 0.0


def _summarise(difference: float, pivots: Floats) -> Permutations:
    # The data's own arrangement (NaN) is as extreme as itself at any shift: it lies at both ends.
    others = np.sort(pivots[~np.isnan(pivots)])
    total, own = len(pivots), len(pivots) - len(others)
    extreme = own + int(np.count_nonzero(np.sign(difference) * others <= 0))
    kept = _tail(ALPHA, total)
    lowest = np.concatenate([np.full(own, -np.inf), others[:kept]])
    highest = np.concatenate([np.full(own, np.inf), others[::-1][:kept]])
    return Permutations(difference, min(1.0, 2 * extreme / total), total, lowest, highest)


def _pivots(strata: Sequence[Stratum], draws: int, at_least: int) -> Floats:
    sizes = [math.comb(len(a) + len(b), len(a)) for _, a, b in strata]
    exact = math.prod(sizes) <= draws and max(sizes) <= _POOL
    blocks = _merged([_terms(stratum) for stratum in strata], draws if exact else _BLOCK)
    if exact:
        moved, mass = blocks[0]
    else:
        draws = max(min(draws, max(_FEWEST_DRAWS, _WORK // len(blocks))), at_least)
        random = np.random.default_rng(_SEED)
        moved, mass = sums = np.zeros((2, draws))  # column 0 stays the data's own arrangement
        for block in blocks:
            sums[:, 1:] += block.take(random.integers(block.shape[1], size=draws - 1), axis=1)
    pivots: Floats = np.divide(moved, mass, out=np.full(len(mass), np.nan), where=mass > 0)
    return pivots.round(_DECIMALS)


def _terms(stratum: Stratum) -> Floats:
    """For each rearrangement, what it adds above and below the line of the pivot."""
    weight, a, b = stratum
    swaps, counts = _swaps(len(a), len(b))
    return weight * (1 / len(a) + 1 / len(b)) * np.stack([swaps @ np.array([*a, *b]), counts])


def _merged(terms: Sequence[Floats], limit: int) -> list[Floats]:
    blocks = [terms[0]]
    for term in terms[1:]:
        if blocks[-1].shape[1] * term.shape[1] <= limit:
            blocks[-1] = (blocks[-1][:, :, None] + term[:, None, :]).reshape(2, -1)
        else:
            blocks.append(term)
    return blocks


@lru_cache(maxsize=16)
def _swaps(in_a: int, in_b: int) -> tuple[Floats, Floats]:
    """A row per rearrangement (-1: a trial leaves A; 1: it leaves B), and how many it swaps."""
    size = in_a + in_b
    own = np.arange(size) < in_a
    if math.comb(size, in_a) <= _POOL:
        chosen = np.array(list(combinations(range(size), in_a)))
        now = np.zeros((len(chosen), size), dtype=bool)
        np.put_along_axis(now, chosen, True, axis=1)
    else:
        rows = min(_POOL, max(2000, _WORK // size))
        now = np.random.default_rng(_SEED).permuted(np.tile(own, (rows, 1)), axis=1)
        now[0] = own
    swaps = now.astype(np.float64) - own
    return swaps, swaps[:, in_a:].sum(axis=1)
