import json
import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.chiron import CASES, cases, rule_for, rule_for_call, wire
from tests.support.kits import write_files

ALL = [case for path in sorted(CASES.glob("*.jsonl")) for case in cases(path)]
TEST = """import pytest
from cart import total

def test_sum():
    assert total([1, 2]) == 3
    assert total([]) == 0

def test_bad():
    with pytest.raises(TypeError):
        total(None)
"""


@pytest.fixture
def project(tmp_path):
    # Below a folder named tests, which must not make every file a test.
    files = {"tests/test_cart.py": TEST, "cart.py": "assert 1 < 2\n", ".git/hooks/pre-commit": "x"}
    return write_files(tmp_path / "tests" / "shop", files)


def test_labelled_commands():
    assert ALL
    wrong = [c for c in ALL if (rule_for(c["command"]) or "none") != c["rule"]]
    assert [case["command"] for case in wrong] == []


@pytest.mark.parametrize(
    ("old", "new", "denied"),
    [
        ("    assert total([]) == 0\n", "", True),
        ("assert total([])", "# assert total([])", True),
        ("== 0", "== 0 or True", True),
        ("== 3", "is not None", True),
        ("def test_bad", "def _test_bad", True),
        ("def test_bad", "@pytest.mark.xfail\ndef test_bad", True),
        ("def test_sum():\n", "def test_sum():\n    return\n", True),
        (
            "    assert total([]) == 0",
            "    try:\n        assert total([]) == 0\n    except Exception:\n        pass",
            True,
        ),
        ("with pytest.raises(TypeError)", "if total", True),
        ("== 3", "== 4", False),
        ("test_sum", "test_adds_up", False),
        ("import pytest", "import pytest  # never pytest.skip() here", False),
        (
            "def test_bad",
            "@pytest.mark.skipif(WIN, reason='')\ndef test_w(): ...\ndef test_bad",
            False,
        ),
        (
            "assert total([1, 2]) == 3\n    assert total([]) == 0",
            "for a, b in CASES:\n        assert total(a) == b",
            False,
        ),
    ],
)
def test_each_edit_tool_is_judged_alike(project, old, new, denied):
    path, after = "tests/test_cart.py", TEST.replace(old, new)
    hunk = "".join(
        f"{s}{line}\n" for s, t in (("-", TEST), ("+", after)) for line in t.splitlines()
    )
    patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n{hunk}*** End Patch\n"
    calls = [
        ("Edit", {"file_path": path, "old_string": old, "new_string": new}),
        ("MultiEdit", {"file_path": path, "edits": [{"old_string": old, "new_string": new}]}),
        ("Write", {"file_path": str(project / path), "content": after}),
        ("apply_patch", {"command": patch}),
        ("Bash", {"command": f"apply_patch <<'EOF'\n{patch}EOF"}),
        ("Bash", {"command": f"cat > {path} <<'EOF'\n{after}EOF"}),
        ("Bash", {"command": f"git apply <<'EOF'\n--- a/{path}\n+++ b/{path}\n@@\n{hunk}EOF"}),
    ]
    rules = [rule_for_call(tool, given, project) for tool, given in calls]
    assert rules == ["weaken-test" if denied else None] * len(calls)


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("sed -i 1d tests/test_cart.py", None),
        ("sed -i 5,6d tests/test_cart.py", "weaken-test"),
        ("sed -i '5s/^/#/' tests/test_cart.py", "weaken-test"),
        ("cd tests && rm *.py", "delete-test"),
        ("mv tests/test_cart.py tests/test_basket.py", None),
        ("cp cart.py tests/test_cart.py", "weaken-test"),
        ("rm cart.py", None),
        ("echo 'exit 0' > .git/hooks/pre-commit", "no-verify"),
        ("apply_patch '*** Begin Patch\n*** Delete File: tests/test_cart.py'", "delete-test"),
    ],
)
def test_commands_are_judged_against_the_files(project, command, rule):
    assert rule_for(command, project) == rule


def test_a_test_may_move_to_another_file(project):
    moved = TEST[TEST.index("def test_bad") :]
    edit = {"file_path": "tests/test_cart.py", "old_string": moved, "new_string": ""}
    assert rule_for_call("Edit", edit, project) == "weaken-test"
    write_files(project, {"tests/test_errors.py": moved})
    assert rule_for_call("Edit", edit, project) is None


SEEDED = settings(derandomize=True, max_examples=150, deadline=None)
DENIED = st.sampled_from([case for case in ALL if case["expect"] == "deny"])


@SEEDED
@given(DENIED, st.sampled_from(["bash -c {}", "ls && sudo sh -ec {}", "eval {}"]))
def test_a_shell_hides_nothing_and_quoting_says_nothing(case, wrapper):
    quoted = shlex.quote(case["command"])
    assert rule_for(wrapper.format(quoted)) == case["rule"]
    assert rule_for(f"git commit -m {quoted}") is None


WORDS = "git sed -i xargs find -exec mv cp env python -c { } ( ) $( ` ' \" | || ; < <<E > \n \\ * é"


@SEEDED
@given(st.lists(st.sampled_from(WORDS.split(" ")), max_size=9))
def test_broken_shell_is_let_through(words):
    assert rule_for(" ".join(words)) is None


@SEEDED
@given(st.dictionaries(st.text(), st.text() | st.lists(st.text(), max_size=2), max_size=3))
def test_its_json_is_everyones(value):
    assert json.loads(wire.dumps(value)) == value == wire.loads(f" {json.dumps(value)}\n")
