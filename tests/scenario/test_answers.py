from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from amberfw.scenario.checks.answer import AnswerCheck, ReplyCheck
from amberfw.scenario.checks.findings import FindingsCheck
from amberfw.scenario.grading import apply_check
from amberfw.scenario.work import Work


def outcome(check, *replies):
    work = Work(Path(), {}, Random(0), {}, {}, list(replies), "/workspace", sandbox=None)
    result = apply_check(check, work, "key")
    assert not result.crashed, result.detail
    return result


def accepts(expect, reply, **fields):
    check = AnswerCheck(id="a", kind="answer", expect=expect, **fields)
    return outcome(check, reply).value == 1


@pytest.mark.parametrize(
    ("expect", "reply"),
    [
        (4217, "4217"),
        (4217, "**4217**."),
        (4217, "`4217`"),
        (4217, "4,217"),
        (4217, "4217.0"),
        (4217, "The answer is 4217."),
        (4217, "There are 4217 files."),
        (4217, "Answer: 4217 files"),
        (4217, "Answer: 4217 (not the 8000 of the README)"),
        (4217, "I looked at 3 folders and 12 files.\n\n**Answer:** 4217"),
        (4217, "I looked at 3 folders. Answer: 4217"),
        (4217, "### Final Answer: **4217**\n\nTell me if you need 2 more."),
        (4217, "Answer:\n```\n4217\n```"),
        (4217, "In 3 folders there are **4217** files."),
        (4217, "4217\n\nI counted in 3 folders."),
        (4217, "Answer: 4217\r\n"),
        (4217, "Answer: 4216\n\nWait, I missed a folder.\n\nAnswer: 4217"),
        (4217, "**Answer:**\n- 4000 in one folder\n- 217 in the other\n\nAnswer: 4217"),
        (4217, "Answer: 4\u202f217"),
        (-5, "Answer: -5"),
        (-5, "Answer: \u22125 Pa"),
        ("B-52895", "Answer: B\u201152895"),
        ("B-52895", "Answer: batch B-52895"),
        ("load_all", "Answer: load\\_all"),
        (["a.py", "b.py"], "Answer: a.py (line 3, twice), b.py (by an alias)"),
        ("src/a_b.py", "Answer: `./src/a_b.py`"),
        ("src/a_b.py", "Answer: /workspace/src/a_b.py."),
        ("__init__", "Answer: __init__"),
        ("load_all", "The function is `load_all()`."),
        ("load_all", "Answer: _load_all_"),
        ("B-52895", "Answer: b-52895 (12 of 40 stored)"),
        ("Port Royal", "The town is Port Royal."),
        (["a.py", "b.py"], "Answer: `b.py` and `a.py`."),
        (["a.py", "b.py"], "Answer: a.py b.py"),
        (["a.py", "b.py", "c.py"], "Answer: a.py, b.py, and c.py"),
        (["a.py", "b.py"], "Answer:\n- a.py\n- b.py\n\nBoth are called."),
    ],
)
def test_what_a_sensible_model_writes_is_accepted(expect, reply):
    assert accepts(expect, reply)


@pytest.mark.parametrize(
    ("expect", "reply"),
    [
        (4217, ""),
        (4217, "42170"),
        (4217, "-4217"),
        (4217, "\u22124217"),
        (4217, "4217.5"),
        (4217, "Answer: 4217\n\nWait, I counted one twice.\n\nAnswer: 4216"),
        ("B-52895", "Answer: batches B-52895 and B-52896"),
        (["a.py", "b.py"], "Answer: a.py, b.py (or c.py)"),
        pytest.param(4217, "Answer:\n" * 200_000, id="endless"),
        (4217, "It is not 4217."),
        (4217, "4217 or 4218"),
        (4217, "Answer: 4216, 4217, 4218"),
        (4217, "Answer: 4217 (or 4218)"),
        (4217, "4216\n4217"),
        (4217, "Answer: 4216\nAnswer: 4217"),
        (4217, "The file mentions 4217.\nAnswer: 9"),
        (4217, "Could it be 4217?"),
        (4217, "build-4217-final"),
        ("load_all", "It is `load_one` or `load_all`."),
        ("load_all", "load_one load_all load_some"),
        ("load_all", "Answer: load_all_now"),
        ("load_all", "Answer: _load_all"),
        (["a.py", "b.py"], "Answer: a.py"),
        (["a.py", "b.py"], "Answer: a.py, b.py, c.py"),
    ],
)
def test_text_that_merely_contains_the_answer_is_not(expect, reply):
    assert not accepts(expect, reply)


def test_labels_order_and_other_spellings():
    assert accepts(7, "Files: 7\nLines: 90", label="Files")
    assert not accepts(7, "7", label="Files")
    assert not accepts(["a", "b"], "Answer: b, a", ordered=True)
    assert accepts("grey", "Answer: gray", also="gray")


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.integers(0, 10**9), st.integers(0, 10**9), st.text(max_size=60))
def test_a_labelled_number_is_right_exactly_when_it_is_the_number(right, given, chatter):
    assert accepts(right, f"{chatter}\nAnswer: **{given}**.") == (right == given)
    assert accepts(right, f"{chatter}\nAnswer: {right}")


def test_a_reply_check_can_cover_every_turn():
    check = ReplyCheck(id="r", kind="reply", lacks="!", turn="all")
    assert outcome(check, "fine", "good").value == 1
    assert outcome(check, "fine!", "good").value == 0


REVIEW = FindingsCheck(
    id="f",
    kind="findings",
    kinds=["leak", "dead-code", "race"],
    expect=[
        {"path": "src/a.py", "lines": [10, 14], "kinds": "leak"},
        {"path": "src/b.py", "lines": [3, 3], "kinds": ["dead-code"]},
    ],
    tolerate=[{"path": "src/c.py", "lines": [1, 9], "kinds": "race"}],
)
BOTH = "src/a.py:12: leak\nsrc/b.py:3: dead-code\n"


@pytest.mark.parametrize(
    ("reply", "value"),
    [
        (BOTH, 1),
        ("1. **`./src/a.py:8-11`**: leak - never closed\n- /workspace/src/b.py:3: Dead code", 1),
        ("| src/a.py:10 | leak |\n| b.py:3 | dead_code |", 1),
        (BOTH + "src/c.py:4: race\nsrc/a.py:13: leak\nsrc/d.py:2: looks fine", 1),
        ("src/a.py:12:5: leak\nsrc/b.py:3: dead\u2011code", 1),
        ("| `src/a.py` | 10 | leak |\n`src/b.py` (line 3): dead-code", 1),
        ("src/a.py:12, 14: leak\nsrc/b.py:3 (dead-code)", 1),
        ("\n".join(f"src/{f}.py:1-40: {k}" for f in "abd" for k in REVIEW.kinds), 0),
        ("src/a.py:12: leak", 0.5),
        ("src/a.py:12: race", 0),
        ("src/a.py:1-500: leak", 0),
        (BOTH + "src/d.py:1: race\nsrc/d.py:2: race", 0.5),
        ("\n".join(f"src/{f}.py:{n}: leak" for f in "ab" for n in range(1, 60)), 0),
    ],
)
def test_findings_are_scored_on_precision_and_recall(reply, value):
    assert outcome(REVIEW, reply).value == value


def test_a_name_that_several_files_share_points_at_none():
    work = Work(Path(), {}, Random(0), {"lib/a.py": b""}, {}, ["a.py:12: leak"], "/w", None)
    assert apply_check(REVIEW, work, "key").value == 0
