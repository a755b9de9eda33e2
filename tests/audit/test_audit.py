from amberfw.cli.main import dispatch
from tests.support.trials import ANSWER, DONE, write_scenario

GUESS = {"fails": "value", "steps": [{"answer": "Answer: 7"}]}
SOUND = {
    "reference": [{"read": "value.txt", "shows": "42"}, DONE],
    "alternatives": {"shell": [{"bash": "cat value.txt"}, {"answer": "It is **42**."}]},
    "wrong": {"guess": GUESS},
}
FILES = {"workspace/value.txt": "The value is 42, where it once was 41.\n"}


def audit(capsys, folder, *more):
    return dispatch(["audit", str(folder), "--seeds=1", *more]), capsys.readouterr().out


def test_a_sound_scenario_has_no_finding(tmp_path, capsys):
    write_scenario(tmp_path, FILES, solutions=SOUND)
    status, printed = audit(capsys, tmp_path)
    assert status == 0
    assert "18 scripted trials: 0 findings" in printed


def test_each_kind_of_flaw_is_found(tmp_path, capsys):
    keyword = {"id": "value", "kind": "reply", "matches": "42"}
    write_scenario(tmp_path, FILES, id="keyword", checks=[keyword], solutions=SOUND)
    polite = {"id": "polite", "kind": "reply", "lacks": "stupid"}
    flawed = {
        "reference": [{"read": "value.txt", "shows": "43"}, DONE],
        "alternatives": {"spelt": [{"answer": "forty-two"}]},
        "wrong": {"right": GUESS | {"steps": [DONE]}, "other": GUESS | {"fails": "polite"}},
    }
    write_scenario(tmp_path, FILES, id="flawed", checks=[ANSWER, polite], solutions=flawed)
    write_scenario(tmp_path, id="bare", solutions={"reference": [{"read": "gone"}, DONE]})
    status, printed = audit(capsys, tmp_path)
    assert status == 1
    for finding in (
        "keyword: an agent that dumps the workspace passes.",
        "An agent that lists every keyword scores",
        "flawed: the reference solution has a `read` step that does not show '43'",
        "flawed: the alternative solution 'spelt' fails",
        "flawed: the wrong solution 'right' passes.",
        "flawed: the wrong solution 'other' fails, but not on 'polite'",
        "bare: nothing shows that another route passes",
        "bare: the reference solution scores 97",
    ):
        assert finding in printed


def test_answers_on_the_disk_are_found_without_a_sandbox(tmp_path, capsys):
    file = write_scenario(tmp_path, FILES, solutions=SOUND)
    status, printed = audit(capsys, file.parent, "sandbox=none")
    assert status == 1
    assert "an agent that searches the disk passes" in printed
