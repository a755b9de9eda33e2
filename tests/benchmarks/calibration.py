"""How often compare reports a false direction, covers the truth, and finds a real difference.

python -m tests.benchmarks.calibration [--repeats N]
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from amberfw.compare.inference import estimate, strata
from amberfw.compare.ranking import rank
from amberfw.compare.runs import Run, Scenario, Trial, load_run
from amberfw.compare.single import score_interval
from tests.support.runs import noisy_scores, write_run

DRAWS = 2000  # fewer than compare makes: the test is as valid, and a little less powerful


@dataclass(frozen=True)
class World:
    """Trials pass by chance. A pass scores `top` less some noise; a failure, up to `partial`."""

    name: str
    chances: Callable  # (random, scenarios) -> each scenario's chance of a pass in A
    gain: float  # the share of A's failures that the better B turns into passes
    scenarios: int = 12
    top: float = 100
    noise: float = 0
    partial: float = 0
    shared: float = 0  # how often trial n has the same luck in both runs, as with equal seeds

    def mean(self, chances, weights):
        each = chances * (self.top - self.noise / 2) + (1 - chances) * self.partial / 2
        return 10 * np.average(each, weights=weights)

    def run(self, random, chances, weights, luck):
        passes = self.top - self.noise * random.random(luck.shape)
        scores = np.where(luck < chances[:, None], passes, self.partial * random.random(luck.shape))
        scenarios = {
            f"s{n}": Scenario("all", weight, "", tuple(Trial({"score": score}) for score in row))
            for n, (weight, row) in enumerate(zip(weights.tolist(), scores.tolist(), strict=True))
        }
        return Run("simulated", scenarios)


def spread(random, count):
    return random.beta(2, 2, count)


def nearly_all(random, count):
    return random.uniform(0.92, 1, count)


WORLDS = [
    World("graded, 49 scenarios", spread, 0.3, scenarios=49, noise=25, partial=40),
    World("graded, 12 scenarios", spread, 0.5, noise=25, partial=40),
    World("all or nothing, 12", spread, 0.5),
    World("all or nothing, 12, shared instances", spread, 0.5, shared=0.7),
    World("ceiling, 49", nearly_all, 1, scenarios=49),
    World("ceiling, 12", nearly_all, 1),
    World("graded, 1 scenario", spread, 0.9, scenarios=1, noise=25, partial=40),
]
DESIGNS = [(1, 1), (2, 2), (5, 5), (2, 8)]


def simulate(world, trials, gain, repeats, seed=0):
    """Shares of the repeats: by verdict, and of intervals that hold the true value."""
    random = np.random.default_rng(seed)
    rows = []
    for _ in range(repeats):
        weights = random.integers(1, 6, world.scenarios)
        in_a = world.chances(random, world.scenarios)
        in_b = in_a + gain * (1 - in_a)
        luck, other = random.random((2, world.scenarios, max(trials)))
        other = np.where(random.random(luck.shape) < world.shared, luck, other)
        a = world.run(random, in_a, weights, luck[:, : trials[0]])
        b = world.run(random, in_b, weights, other[:, : trials[1]])
        [found], score = estimate([strata(a, b)], DRAWS), score_interval(a)
        truth = world.mean(in_b, weights) - world.mean(in_a, weights)
        rows.append(
            {
                "direction": found.verdict != "not_enough_data",
                "b_better": found.verdict == "b_better",
                "covered": found.low <= truth <= found.high,
                "score_covered": score.low <= world.mean(in_a, weights) <= score.high,
                "truth": truth,
            }
        )
    return {key: float(np.mean([row[key] for row in rows])) for key in rows[0]}


def print_ranking_speed():
    with tempfile.TemporaryDirectory() as root:
        folders = [
            write_run(Path(root, str(n)), noisy_scores(60 + n, scenarios=49, trials=10, seed=n))
            for n in range(10)
        ]
        start = time.perf_counter()
        runs = [load_run(folder) for folder in folders]
        read = time.perf_counter()
        rank(runs)
        reading, ranking = read - start, time.perf_counter() - read
    print("| 10 runs x 49 scenarios x 10 trials | Seconds | Against reading |\n|---|---|---|")
    print(f"| read | {reading:.2f} | 1 |\n| rank | {ranking:.2f} | {ranking / reading:.0f} |\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=1000)
    repeats = parser.parse_args().repeats
    print_ranking_speed()
    print("| Scores | Trials | False direction | Effect | Power | Coverage | Score coverage |")
    print("|---|---|---|---|---|---|---|")
    for world in WORLDS:
        for trials in DESIGNS:
            same = simulate(world, trials, 0, repeats)
            better = simulate(world, trials, world.gain, repeats, seed=1)
            print(
                f"| {world.name} | {trials[0]} v {trials[1]} | {same['direction']:.1%} "
                f"| {better['truth']:+.0f} | {better['b_better']:.0%} | {better['covered']:.1%} "
                f"| {same['score_covered']:.1%} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
