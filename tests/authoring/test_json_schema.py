import json
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from amberfw.authoring.json_schema import scenario_schema
from amberfw.cli.main import dispatch
from amberfw.errors import UsageError
from amberfw.resources import PACKAGE, SCENARIOS
from amberfw.scenario.document import read_document
from amberfw.scenario.load import validate

SCHEMA = scenario_schema()
VALIDATOR = Draft202012Validator(SCHEMA)
SOUND = read_document(PACKAGE / "authoring/template/scenario.yaml")


def check(**fields):
    return {"checks": [*SOUND["checks"], {"id": "more", **fields}]}


def reference(step):
    return {"solutions": {"reference": [step]}}


def test_the_printed_schema_is_one_and_describes_every_field(capsys):
    dispatch(["scenario", "schema"])
    Draft202012Validator.check_schema(json.loads(capsys.readouterr().out))
    assert not [
        f"Describe {name}.{field} in descriptions.yaml"
        for name, model in {"ScenarioSpec": SCHEMA, **SCHEMA["$defs"]}.items()
        for field, shape in model.get("properties", {}).items()
        if not shape.get("description")
    ]


def test_every_bundled_scenario_is_valid():
    files = list(SCENARIOS.glob("*/*/scenario.yaml"))
    assert len(files) >= 49
    assert not [
        (file.parent.name, error.json_path)
        for file in files
        for error in VALIDATOR.iter_errors(read_document(file))
    ]


@pytest.mark.parametrize(
    "fields",
    [
        {"prompt": ["One.", "Two."], "requires": "git", "needs": "shell", "venv": "~/env"},
        check(kind="answer", expect=42, also=4.2),
        check(kind="tests", runner="pytest", passes="test_a.py::test_b"),
        reference({"read": {"path": "a", "offset": "{{line}}"}, "shows": 7}),
        reference({"poll": 1}),
        reference({"delegate": {"task": "Count.", "steps": [{"answer": 3}]}}),
    ],
)
def test_short_forms_are_valid_for_the_schema_and_the_loader(fields):
    VALIDATOR.validate(SOUND | fields)
    validate(SOUND | fields, Path())


@pytest.mark.parametrize(
    "fields",
    [
        {"promt": "Do it."},
        {"difficulty": 6},
        {"format_version": 2},
        {"prompt": []},
        {"checks": []},
        {"needs": "browser"},
        check(kind="answr", expect="a"),
        check(kind="answer"),
        check(kind="answer", expect=True),
        check(kind="file", path="../a"),
        check(kind="file", path="a", id="two words"),
        check(kind="never", call={"tool": "shell"}),
        reference({"raed": "a"}),
        reference({"read": "a", "bash": "b"}),
        reference({"shows": "a"}),
        reference({"delegate": {"task": "Count.", "steps": [{"anser": 3}]}}),
    ],
)
def test_what_the_loader_refuses_the_schema_does_too(fields):
    assert not VALIDATOR.is_valid(SOUND | fields)
    with pytest.raises(UsageError):
        validate(SOUND | fields, Path())


def test_a_steps_arguments_are_checked():
    for step in ({"write": "a"}, {"read": {"path": "a", "ofset": 1}}, {"poll": "first"}):
        assert not VALIDATOR.is_valid(SOUND | reference(step))
