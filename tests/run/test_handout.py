import json

import pytest

from amberfw.cli.main import dispatch
from amberfw.errors import UsageError
from tests.support.trials import ANSWER, write_scenario

GENERATE = """
def generate(rng, workspace):
    (workspace / "value").write_text(value := str(rng.randrange(10**8, 10**9)))
    return {"value": value}
"""


def test_a_stranger_can_solve_a_scenario_and_be_graded(tmp_path, capsys):
    checks = [ANSWER | {"expect": "{{value}}"}, {"id": "made", "kind": "file", "path": "made"}]
    rules = [{"id": "reads", "kind": "uses", "call": {"tool": "read"}, "required": True}]
    files = {"hidden/generate.py": GENERATE}
    file = write_scenario(tmp_path, files, checks=checks, rules=rules, setup="touch ready")
    folder = tmp_path / "my try"

    def grade():
        capsys.readouterr()
        assert dispatch(["scenario", "grade", str(folder), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    assert dispatch(["scenario", "layout", str(file.parent), str(folder), "--seed=3"]) == 0
    value = (folder / "workspace/value").read_text()
    assert (folder / "workspace/ready").exists()
    assert (folder / "prompt.md").read_text() == "What is the value?"
    assert value not in (folder / ".instance.json").read_text()
    assert grade()["correctness"] == 0

    (folder / "answer.md").write_bytes(f"Answer: {value}\r\n".encode("utf-8-sig"))
    (folder / "workspace/made").touch()
    marks = grade()
    assert (marks["passed"], marks["correctness"], marks["not_graded"]) == (True, 100, ["reads"])

    with pytest.raises(UsageError, match="is not empty"):
        dispatch(["scenario", "layout", str(file.parent), str(folder)])
    write_scenario(tmp_path, files, prompt="Changed")
    with pytest.raises(UsageError, match="has changed"):
        grade()
