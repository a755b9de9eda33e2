"""What a call of one of Claude Code's or Codex's tools is about to do."""

from __future__ import annotations

import os

from chiron.actions import Action, Change
from chiron.patches import changes_in_patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def actions_of(tool: str, given: dict[str, Any], cwd: str) -> list[Action]:
    """Codex reports each of its shell tools as Bash, and a patch in apply_patch's `command`."""
    if tool == "Bash":
        from chiron.shell import read_line

        return read_line(str(given.get("command", "")), cwd)
    if tool == "apply_patch":
        return [*changes_in_patch(str(given.get("command", "")), cwd)]
    path = os.path.normpath(os.path.join(cwd, str(given.get("file_path", ""))))
    if tool == "Write":
        return [Change("write", path, str(given.get("content", "")))]
    if tool in ("Edit", "MultiEdit"):
        return [_replacement(path, edit) for edit in given.get("edits", [given])]
    return []


def _replacement(path: str, edit: dict[str, Any]) -> Change:
    old, new = str(edit.get("old_string", "")), str(edit.get("new_string", ""))
    return Change("replace", path, new, old, times=-1 if edit.get("replace_all") else 1)
