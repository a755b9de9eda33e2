"""The results that the amber project published (github.com/jtrefon/amber, Apache-2.0)."""

import re
from pathlib import Path

import pytest

from amberfw.compare.csv_runs import read_runs
from amberfw.compare.pair import compare, compare_pairs
from amberfw.compare.ranking import rank

PUBLISHED = Path(__file__).resolve().parents[3] / "shared" / "published"
pytestmark = pytest.mark.skipif(not PUBLISHED.is_dir(), reason="../shared/published is absent")


@pytest.fixture(scope="module")
def runs():
    files = ("models.csv", "harnesses.csv")
    return {run.name: run for name in files for run in read_runs(PUBLISHED / name)}


def test_every_total_is_reproduced(runs):
    row = r"^\| (\S+) \| ([\d.]+) \| (\d+) \| ?([\d.]*) \| (\d+) \| (\d+) \|$"
    rows = re.findall(row, (PUBLISHED / "README.md").read_text("utf-8"), re.MULTILINE)
    assert len(rows) == len(runs) == 13
    for name, total, passed, _, wasted, redundant in rows:
        trials = runs[name].trials
        assert runs[name].score == pytest.approx(float(total), abs=0.051)
        assert sum(trial.passed for trial in trials) == int(passed)
        assert sum(trial.figures["wasted"] for trial in trials) == int(wasted)
        assert sum(trial.figures["redundant"] for trial in trials) == int(redundant)


@pytest.mark.parametrize(
    ("a", "b", "verdict", "difference", "p"),
    [
        ("v2", "v3", "b_better", 52.5, 0.014),
        ("v3", "v4", "not_enough_data", -21.7, 0.25),
        ("gemma-4-12b-q8", "gemma-4-12b-q4", "not_enough_data", 23.2, 0.20),
    ],
)
def test_every_verdict_is_reproduced(runs, a, b, verdict, difference, p):
    result = compare(runs[a], runs[b], common=True)
    assert (result.verdict, round(result.difference, 1)) == (verdict, difference)
    assert result.p == pytest.approx(p, rel=0.03, abs=0.0015)  # both are rounded random draws


def test_v4_ran_other_scenarios_than_v3(runs):
    assert compare(runs["v3"], runs["v4"]).verdict == "not_comparable"


def test_twenty_pairs_of_models_differ_and_four_after_holm():
    runs = {run.name: run for run in read_runs(PUBLISHED / "models.csv")}
    [group] = rank(list(runs.values())).groups
    pairs = [(runs[pair.a.name], runs[pair.b.name]) for pair in group.pairs]
    alone = [compare_pairs([pair], detailed=False)[0].verdict for pair in pairs]
    assert (len(alone), alone.count("b_better")) == (45, 20)
    assert [pair.verdict for pair in group.pairs].count("b_better") == 4
    assert not any(entry.apart_from_next for entry in group.entries)
