"""The sloppy and looping fakes, through the real loop."""

from statistics import fmean

import pytest

from amberfw.errors import UsageError
from amberfw.fake.profiles import profile_named
from amberfw.run.pipeline import run_trials
from amberfw.run.rig import assemble
from amberfw.run.trial import Trial
from tests.support.trials import DONE, config, scenario

FILES = {f"workspace/{name}.txt": name for name in "abcd"}
SOLUTIONS = {
    "reference": [*({"read": f"{name}.txt"} for name in "abcd"), DONE],
    "wrong": {"guesses": {"fails": "value", "steps": [{"answer": "Answer: 7"}]}},
}


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    root = tmp_path_factory.mktemp("suite")
    return scenario(root, FILES, difficulty=3, solutions=SOLUTIONS)


def outcomes(task, *overrides, slots=1):
    with assemble(config(*overrides)) as rig:
        trials = [Trial(rig, task, number) for number in range(10)]
        records = [result.record for _, result in run_trials(trials, slots, lambda *_: None)]
    assert all(record.valid for record in records)
    fields = {"trial", "passed", "score", "steps", "wasted", "redundant"}
    return [r.model_dump(include=fields) for r in sorted(records, key=lambda r: r.trial)]


def test_sloppy_errs_by_the_seed_and_not_by_the_concurrency(task):
    alone = outcomes(task, "model.profile=sloppy")
    assert {each["passed"] for each in alone} == {True, False}
    assert any(each["wasted"] for each in alone)
    assert outcomes(task, "model.profile=sloppy", slots=4) == alone
    assert outcomes(task, "model.profile=sloppy", "seed=1") != alone


def test_looping_fares_better_where_the_harness_points_out_repeats(task):
    told = outcomes(task, "model.profile=looping", "harness=v4")
    untold = outcomes(task, "model.profile=looping", "harness=v3")
    assert all(each["passed"] for each in told)
    assert not all(each["passed"] for each in untold)
    assert fmean(each["score"] for each in told) > fmean(each["score"] for each in untold)
    assert outcomes(task, "model.profile=looping", "harness=v4", slots=4) == told


def test_a_misspelt_profile_is_named():
    with pytest.raises(UsageError, match=r"model\.profile.*careless"):
        profile_named("carless")
