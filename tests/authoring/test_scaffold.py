import json
import shlex
from pathlib import Path

import pytest

from amberfw.authoring.json_schema import scenario_schema
from amberfw.cli.main import dispatch
from amberfw.config.compose import compose_config
from amberfw.errors import UsageError
from amberfw.scenario.load import load_suite


def test_a_new_scenario_passes_the_audit_and_points_at_the_schema(tmp_path):
    folder = tmp_path / "mine/fee"
    assert dispatch(["scenario", "new", str(folder)]) == 0
    pointer = (folder / "scenario.yaml").read_text().partition("\n")[0]
    schema = folder / pointer.removeprefix("# yaml-language-server: $schema=")
    assert json.loads(schema.read_text()) == scenario_schema()
    assert dispatch(["audit", str(folder), "--seeds=2"]) == 0


@pytest.mark.parametrize("folder", ["scenarios/mine/fee", "my tâsks, old/fee"])
def test_the_command_that_it_suggests_finds_it(tmp_path, monkeypatch, capsys, folder):
    monkeypatch.chdir(tmp_path)
    dispatch(["scenario", "new", folder])
    line = capsys.readouterr().out.splitlines()[-1]
    config = compose_config(shlex.split(line.partition("amberfw")[2].partition("(add")[0]))
    assert [s.folder for s in load_suite(config.suite.paths, config.only)] == [
        Path(folder).resolve()
    ]


def test_nothing_is_overwritten_and_the_id_must_be_usable(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for folder, refusal in [("", "not empty"), ("notes.txt", "not empty"), ("a b", "id")]:
        with pytest.raises(UsageError, match=refusal):
            dispatch(["scenario", "new", str(tmp_path / folder)])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_pasted_scenario_loads_or_names_the_cause(tmp_path):
    dispatch(["scenario", "new", str(tmp_path)])
    file = tmp_path / "scenario.yaml"
    clean, [original] = file.read_text(), load_suite([tmp_path])
    file.write_text(clean.replace(": 1", ': "1"'))
    assert load_suite([tmp_path])[0].spec == original.spec
    for text, cause in [
        (f"```yaml\n{clean}```\n", "Markdown fence"),
        (clean.replace("title: ", "title:\u00a0"), "Line 3 has a no-break space"),
    ]:
        file.write_text(text, encoding="utf-8")
        with pytest.raises(UsageError, match=cause):
            load_suite([tmp_path])
