import json
import os
import shutil
import subprocess

import pytest

from amberfw.cli.main import dispatch
from amberfw.errors import UsageError
from tests.support.kits import hook, write_files

SETTINGS = {"claude-code": ".claude/settings.json", "codex": ".codex/hooks.json"}
THEIRS = {"env": {"KEY": "sécret"}, "hooks": {"PreToolUse": [hook("./mine.sh", "Bash")]}}
FORCE = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "session_id": "s"}
FORCE["tool_input"] = {"command": "bash -c 'git push -f'"}


def kit(*words):
    assert dispatch(["kit", *map(str, words)]) == 0


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def guard(project, agent):
    """Runs the installed hook from a subfolder, with a python3 that does not work."""
    tools = write_files(project / "bin", {"python3": "#!/bin/sh\nexit 2\n"})
    (tools / "python3").chmod(0o755)
    groups = json.loads((project / SETTINGS[agent]).read_text())["hooks"]["PreToolUse"]
    env = {"PATH": f"{tools}:{os.defpath}", "TMPDIR": str(tools)}
    env |= {"CLAUDE_PROJECT_DIR": str(project)} if agent == "claude-code" else {}
    words = ["sh", "-c", groups[-1]["hooks"][0]["command"]]
    stdin = json.dumps(FORCE)
    return subprocess.run(words, input=stdin, env=env, cwd=tools, text=True, capture_output=True)


@pytest.mark.parametrize("agent", SETTINGS)
def test_hooks_work_in_a_moved_project_and_never_block_once_broken(tmp_path, agent):
    (tmp_path / "first").mkdir()
    kit("install", tmp_path / "first", "--for", agent)
    project = (tmp_path / "first").rename(tmp_path / "it's $here")
    assert '"permissionDecision": "deny"' in guard(project, agent).stdout
    shutil.rmtree((project / SETTINGS[agent]).with_name("chiron"))
    assert guard(project, agent).returncode == 1


def test_a_part_can_be_left_out(tmp_path):
    kit("install", tmp_path, "--without", "guard,gate")
    done = guard(tmp_path, "claude-code")
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.parametrize(
    "content",
    [None, "", json.dumps(THEIRS, indent="\t").replace("\n", "\r\n").encode("utf-8-sig")],
)
def test_install_repeats_and_uninstall_restores_every_byte(tmp_path, content):
    write_files(tmp_path, {} if content is None else {SETTINGS["claude-code"]: content})
    before = snapshot(tmp_path)
    kit("install", tmp_path)
    once = (tmp_path / SETTINGS["claude-code"]).read_bytes()
    kit("install", tmp_path)
    assert (tmp_path / SETTINGS["claude-code"]).read_bytes() == once
    kit("uninstall", tmp_path)
    kit("uninstall", tmp_path)
    assert snapshot(tmp_path) == before


def test_settings_are_merged_and_later_edits_kept(tmp_path):
    real = write_files(tmp_path, {"dotfiles.json": THEIRS, ".claude/x": ""}) / "dotfiles.json"
    real.chmod(0o600)
    (tmp_path / SETTINGS["claude-code"]).symlink_to(real)
    kit("install", tmp_path)
    merged = json.loads(real.read_text())
    assert merged["hooks"]["PreToolUse"][0] == THEIRS["hooks"]["PreToolUse"][0]
    assert len(merged["hooks"]) == 4
    assert repr(merged["hooks"]["Stop"][0]["hooks"][0]["timeout"]) == "20"
    real.write_text(json.dumps(merged | {"model": "opus"}))
    kit("uninstall", tmp_path)
    assert json.loads(real.read_text()) == THEIRS | {"model": "opus"}
    assert real.stat().st_mode & 0o777 == 0o600


def test_nothing_of_this_machine_or_of_the_settings_can_be_committed(tmp_path):
    write_files(tmp_path, {SETTINGS["claude-code"]: THEIRS})
    kit("install", tmp_path)
    script = "git init -q . && git ls-files --others --exclude-standard"
    listed = subprocess.check_output(["sh", "-c", script], cwd=tmp_path, text=True)
    assert "chiron/hooks/run" in listed
    assert not any(name in listed for name in ("site-packages", "installed.json", ".pyc"))


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({".claude/settings.json": '{"a": 1,}'}, "line 1: not valid JSON"),
        ({".claude/settings.json": {"hooks": {"Stop": {}}}}, "hooks.Stop: must be a list"),
        ({".claude/chiron/notes.md": "mine"}, "in the way"),
    ],
)
def test_a_refusal_changes_nothing(tmp_path, files, said):
    before = snapshot(write_files(tmp_path, files))
    with pytest.raises(UsageError, match=said):
        kit("install", tmp_path)
    assert snapshot(tmp_path) == before


def test_a_home_or_a_missing_folder_is_no_project(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for folder, said in ((tmp_path, "every project"), (tmp_path / "absent", "not a folder")):
        with pytest.raises(UsageError, match=said):
            kit("install", folder)
