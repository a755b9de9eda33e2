import pytest

from amberfw.config.compose import compose_config
from amberfw.kit.load import load_kit
from tests.support.kits import write_files


@pytest.mark.parametrize(
    ("overrides", "name"),
    [
        ("", None),
        ("kit=on", "chiron"),
        ("kit=doctrine", "chiron[doctrine,block]"),
        ("kit=hooks kit.parts.gate=false", "chiron[inventory,reminder,guard]"),
        ("kit.path={}", "CLAUDE.md"),
        ("kit=on kit.path={} +kit.env.LEVEL=2", "CLAUDE.md"),
        ("kit=off kit.path={} kit.parts.gate=false", None),
    ],
)
def test_the_command_line_chooses_the_kit(tmp_path, overrides, name):
    path = write_files(tmp_path, {"CLAUDE.md": "Be brief."}) / "CLAUDE.md"
    kit = load_kit(compose_config(overrides.format(path).split()).kit)
    assert (kit and kit.name) == name
