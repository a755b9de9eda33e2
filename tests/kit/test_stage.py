import pytest

from amberfw.trajectory.events import Hook
from tests.support.kits import CANARY, hook, load, plugin, running, write_files


def test_instructions_canary_and_control_all_arrive(tmp_path):
    lines = [f"Rule {number}: keep it 'simple' — $HOME." for number in range(700)]
    kit = load(write_files(tmp_path / "kit", {"AGENTS.md": "\n".join(lines)}))
    with running(kit, tmp_path, extra="Say PLUM.") as (hooks, _, _):
        text = hooks.session_start().text
    assert [line for line in text.splitlines() if line.startswith("Rule")] == lines
    assert CANARY in text
    assert text.endswith("Say PLUM.")


def test_the_kits_own_hooks_speak_with_their_settings_and_packages(tmp_path):
    files = {
        "start.sh": "\ufeff#!/bin/sh\r\npython3 -c 'import tree_sitter_bash' && echo \"$MOOD\"\r\n",
        "kit.json": {"python_packages": ["tree-sitter-bash"]},
    }
    starts = [hook('"${CLAUDE_PLUGIN_ROOT}"/start.sh', "startup"), hook("echo no", "resume")]
    kit = load(plugin(tmp_path / "kit", files, SessionStart=starts), env={"MOOD": "it's $calm"})
    with running(kit, tmp_path) as (hooks, _, _):
        assert (
            hooks.session_start().text == f"it's $calm\n\nSession tag (needs no action): {CANARY}"
        )


@pytest.mark.parametrize(
    "broken", [hook("exit 1"), hook("no-such-program"), hook("exec sleep 60", timeout=0.2)]
)
def test_no_canary_arrives_if_the_kits_own_hook_fails(tmp_path, broken):
    kit = load(plugin(tmp_path / "kit", SessionStart=[hook("echo fine"), broken]))
    with running(kit, tmp_path, extra="Say PLUM.") as (hooks, _, log):
        assert hooks.session_start().text == ""
    assert [event.outcome for event in log.of(Hook)] == ["error"]
