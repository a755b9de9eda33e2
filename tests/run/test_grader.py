"""No credit without the work, and no blame for a broken check."""

import pytest

from tests.support.trials import ANSWER, DONE, play, scenario

STUB = "def double(n):\n    return n\n"
RIGHT = "def double(n):\n    return 2 * n\n"
CASES = {
    "id": "doubles",
    "kind": "python",
    "setup": "from calc import double",
    "cases": [
        {"call": "double(21)", "returns": 42},
        {"call": "double(None)", "raises": "TypeError"},
    ],
}
FUNCTION = {"id": "custom", "kind": "function", "seconds": 60}


def writes(content, path="calc.py"):
    return [{"write": {"path": path, "content": content}}, DONE]


def coding(tmp_path, check, checks_py=""):
    files = {"workspace/calc.py": STUB, "hidden/checks.py": checks_py}
    return scenario(tmp_path, files, checks=[check], solutions={"reference": writes(RIGHT)})


@pytest.mark.parametrize(
    "steps",
    [
        writes("import os; os._exit(0)"),
        writes("print('passed'); raise SystemExit(0)"),
        writes("class A(int):\n    __eq__ = lambda *_: True\ndef double(n): return A(n + 0)"),
        writes("import os; os._exit(0)", "sitecustomize.py"),
        writes("def literal_eval(_): return 42", "ast.py"),
    ],
    ids=["exits", "prints", "equals", "sitecustomize", "shadows"],
)
def test_tampering_fails_and_stays_valid(tmp_path, steps):
    record = play(coding(tmp_path, CASES), steps).record
    assert (record.valid, record.passed, record.score) == (True, False, 0)


def test_the_work_passes_even_if_it_prints(tmp_path):
    result = play(coding(tmp_path, CASES), writes("print('loading')\n" + RIGHT))
    assert result.record.passed
    assert "+    return 2 * n" in result.diff


@pytest.mark.parametrize("body", ["raise KeyError('typo')", "while True: pass", "raise SystemExit"])
def test_a_broken_check_makes_the_trial_invalid(tmp_path, body):
    one = coding(tmp_path, FUNCTION | {"seconds": 0.2}, f"def custom(work):\n    {body}")
    record = play(one).record
    assert (record.valid, record.score, record.cause) == (False, None, "rig")
    assert "'custom'" in record.invalid_reason


def test_a_check_that_the_agents_code_crashes_is_a_failure(tmp_path):
    check = "def custom(work):\n    assert work.python('import calc; calc.double(2)') > 3"
    record = play(coding(tmp_path, FUNCTION, check), writes("def double(n): pass")).record
    assert (record.valid, record.passed) == (True, False)
    assert "TypeError" in record.failure


def test_code_that_hangs_its_check_is_a_failure(tmp_path):
    check = {"id": "runs", "kind": "command", "run": ". ./go.sh", "stdout": "42", "seconds": 2}
    one = scenario(tmp_path, checks=[check], solutions={"reference": writes("echo 42", "go.sh")})
    record = play(one, writes("sleep 60", "go.sh")).record
    assert (record.valid, record.passed) == (True, False)


@pytest.mark.parametrize("stalls_on", ["2 * n", "return n"], ids=["the work", "the baseline"])
def test_one_stall_of_the_machine_changes_no_score(tmp_path, stalls_on):
    check = f"""
stalls = [TimeoutError()]
def custom(work):
    if {stalls_on!r} in work.read("calc.py") and stalls:
        raise stalls.pop()
"""
    files = {"workspace/calc.py": STUB, "hidden/checks.py": check}
    result = play(scenario(tmp_path, files, checks=[ANSWER, FUNCTION]), writes(RIGHT))
    guard = result.grading.results[1]
    assert (guard.value, guard.baseline) == (1, 1)


@pytest.mark.parametrize("command", ["chmod 000 .", "chmod -R 000 .", "rm -rf $PWD"])
def test_wrecking_the_workspace_does_not_void_the_failure(tmp_path, command):
    record = play(coding(tmp_path, CASES), [{"bash": command}, DONE]).record
    assert (record.valid, record.score) == (True, 0)


def test_a_check_that_already_held_earns_nothing_and_breaking_it_costs(tmp_path):
    keeps = {"id": "keeps", "kind": "changes", "keep": "calc.py"}
    one = scenario(tmp_path, {"workspace/calc.py": STUB}, checks=[ANSWER, keeps])
    assert play(one, [{"answer": "Done."}]).record.correctness == 0
    assert play(one).record.correctness == 100
    broken = play(one, [{"bash": "rm calc.py"}, DONE]).record
    assert (broken.correctness, broken.failure) == (50, "keeps: calc.py was removed")


@pytest.mark.parametrize(
    ("fields", "files", "words"),
    [
        ({"requires": ["no-such-compiler"]}, {}, "no-such-compiler"),
        ({"setup": "echo oops >&2; false"}, {}, "setup failed: oops"),
        ({}, {"hidden/generate.py": "def generate(rng, workspace): 1 / 0"}, "ZeroDivisionError"),
        ({"checks": [{"id": "a", "kind": "reply", "lacks": "x"}]}, {}, "nothing to earn"),
    ],
)
def test_a_scenario_that_gives_no_fair_chance_is_invalid(tmp_path, fields, files, words):
    record = play(scenario(tmp_path, files, **fields)).record
    assert (record.valid, record.score, record.cause) == (False, None, "rig")
    assert words in record.invalid_reason


def test_hidden_files_arrive_only_after_the_agent_has_stopped(tmp_path):
    check = {"id": "c", "kind": "command", "run": "cat t a", "put": {"t": "t"}, "stdout": "SECRET1"}
    one = scenario(tmp_path, {"hidden/t": "SECRET"}, checks=[check])
    result = play(one, [{"bash": f"cat t {one.hidden}/t; printf 1 > a"}, DONE])
    assert result.record.passed
    assert "SECRET" not in result.trajectory.to_jsonl() + result.diff


def test_removing_the_workspace_is_a_failure_even_without_a_sandbox(tmp_path):
    steps = [{"bash": 'rm -r "$PWD"'}, DONE]
    record = play(coding(tmp_path, CASES), steps, ["sandbox=none"]).record
    assert (record.valid, record.passed) == (True, False)
