"""A user's settings file, to which hooks are added and from which they are taken again."""

import json
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from amberfw.documents import Json
from amberfw.errors import UsageError
from amberfw.kit.plugin import read_json
from amberfw.text import decode

MAX_BYTES = 5_000_000


@dataclass(frozen=True)
class SettingsFile:
    path: Path
    data: bytes | None  # None if there is no such file
    value: Json

    @classmethod
    def read(cls, path: Path) -> "SettingsFile":
        if not path.exists():
            return cls.parse(path, None)
        if not path.is_file() or path.stat().st_size > MAX_BYTES:
            raise UsageError(f"{path} is not a file of at most 5 MB. Move it aside.")
        return cls.parse(path, path.read_bytes())

    @classmethod
    def parse(cls, path: Path, data: bytes | None) -> "SettingsFile":
        value = read_json(data, path) if data and decode(data).strip() else {}
        _check_hooks(value.get("hooks") or {}, path)
        return cls(path, data, value)

    def without(self, is_ours: Callable[[str], bool]) -> Json:
        """The settings less our hooks, and less the groups and events that are then empty."""
        events = {}
        for event, groups in (self.value.get("hooks") or {}).items():
            pruned = [
                group | {"hooks": [h for h in group["hooks"] if not is_ours(str(h.get("command")))]}
                for group in groups
            ]
            if kept := [group for group in pruned if group["hooks"]]:
                events[event] = kept
        value = self.value | {"hooks": events}
        return value if events else {key: value[key] for key in value if key != "hooks"}

    def render(self, value: Json) -> bytes:
        """JSON with this file's indentation and line endings."""
        indent = re.search(r"^[ \t]+", decode(self.data or b""), re.MULTILINE)
        text = json.dumps(value, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"
        newline = "\r\n" if b"\r\n" in (self.data or b"") else "\n"
        return text.replace("\n", newline).encode(errors="backslashreplace")

    def replace(self, data: bytes | None) -> None:
        """Write it in one step, keeping its permissions and any link to it; None removes it."""
        target = self.path.resolve()
        if data is None:
            target.unlink(missing_ok=True)
            return
        draft = target.with_name(f".{target.name}.draft")
        try:
            draft.touch()
            if target.exists():
                shutil.copymode(target, draft)
            draft.write_bytes(data)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def _check_hooks(events: object, path: Path) -> None:
    """Only the shape that we edit is checked: the user's own hooks are not ours to judge."""
    if not isinstance(events, dict):
        raise UsageError(f"{path}: hooks: must be an object that maps events to lists. Correct it.")
    for event, groups in events.items():
        if not (_are_objects(groups) and all(_are_objects(g.get("hooks")) for g in groups)):
            raise UsageError(
                f'{path}: hooks.{event}: must be a list of {{"hooks": [...]}} objects. Correct it.'
            )


def _are_objects(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)
