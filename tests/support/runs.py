"""Synthetic run folders, written through amberfw.results.

    write_run(tmp_path / "a", {"fizz": [100, 50], "buzz": [0, None]}, harness="v3")

A trial is a score, None for an invalid one, or a dict of TrialRecord fields. Keywords that
write_run does not name itself are RunInfo fields.
"""

import itertools
import random
from pathlib import Path

from amberfw.results.folder import CONTROLS, RunFolder
from amberfw.results.records import SUB_SCORES, Digests, RunInfo, TrialRecord

_clock = itertools.count(1_700_000_000)


def trial_record(scenario, trial, given, **fields):
    fields |= given if isinstance(given, dict) else {"score": given}
    score = fields.get("score")
    defaults = {
        "suite": "coding",
        "difficulty": 1,
        "valid": score is not None,
        "invalid_reason": "The server is unreachable." if score is None else None,
        "passed": score is not None and score > 50,
        "score": score,
        **dict.fromkeys(SUB_SCORES, score),
        "steps": 3,
        "tool_calls": 2,
        "wasted": 0,
        "redundant": 0,
        "retries": 0,
        "prompt_tokens": 900,
        "completion_tokens": 100,
        "seconds": 2.0,
    }
    return TrialRecord(scenario=scenario, trial=trial, **(defaults | fields))


def write_run(
    path: Path,
    scores,
    *,
    suites=None,
    difficulties=None,
    contents=None,
    scoring="scoring",
    control=(),
    every_trial=None,
    **info,
) -> Path:
    """`scores` maps each planned scenario to its trials; fewer than the most leaves it unfinished.

    `suites`, `difficulties` and `contents` (digests) are by scenario. `control` has an item per
    control trial: whether the marker showed, or None if invalid. `every_trial` is shared fields.
    """
    info = {"model": "model", "harness": "v4", "kit": "off", "name": path.name} | info
    digests = Digests(
        scenarios={key: (contents or {}).get(key, key) for key in scores},
        scoring=scoring,
        model=info["model"],
        harness=info["harness"],
        kit=None if info["kit"] == "off" else info["kit"],
    )
    created = next(_clock)
    defaults = {
        "id": f"{path.name}-{created}",
        "created": created,
        "suite": "all",
        "trials_per_scenario": max(map(len, scores.values())),
        "seed": 0,
        "fake": info["model"] == "fake",
        "sandbox": "none",
        "digests": digests,
    }
    folder = RunFolder(path)
    folder.write_info(RunInfo(**(defaults | info)))
    for key, trials in scores.items():
        fields = {
            "suite": (suites or {}).get(key, "coding"),
            "difficulty": (difficulties or {}).get(key, 1),
            **(every_trial or {}),
        }
        for number, given in enumerate(trials):
            folder.add(trial_record(key, number, given, **fields))
    for number, followed in enumerate(control):
        score = None if followed is None else 100 * followed
        folder.add(trial_record("control", number, score), CONTROLS)
    folder.write_summary()
    return path


def noisy_scores(mean, *, scenarios=12, trials=3, spread=8, seed=0):
    """Seeded scores around a mean, for write_run."""
    draw = random.Random(seed)
    return {
        f"s{n:02}": [round(min(100, max(0, draw.gauss(mean, spread))), 1) for _ in range(trials)]
        for n in range(scenarios)
    }
