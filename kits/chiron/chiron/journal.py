"""What the agent has done in a session, kept in a file because each hook is a new process."""

from __future__ import annotations

import os

from chiron import wire
from chiron.actions import UNKNOWN, Action, Change, Command
from chiron.paths import is_code, relative
from chiron.runners import runs_something

FORMAT_VERSION = 1


class Journal:
    def __init__(self, session: str, project: str) -> None:
        temporary = os.path.join(os.environ.get("TMPDIR") or "/tmp", f"chiron-{os.getuid()}")
        self._folder = os.environ.get("CLAUDE_PLUGIN_DATA") or temporary
        name = "".join(letter for letter in session if letter.isalnum())[:64]
        self._path = os.path.join(self._folder, f"journal-{FORMAT_VERSION}-{name}.jsonl")
        self._project = project

    def record(self, actions: list[Action]) -> None:
        """Note a call that is about to run."""
        entries: list[list[str]] = []
        for action in actions:
            if isinstance(action, Command) and runs_something(action):
                entries.append(["ran"])
            elif isinstance(action, Change) and self._touches_code(action):
                state = _state(action.path)
                entries.append(["changed", action.path, state])
                if action.how in ("write", "append") and not state:
                    entries.append(["created", action.path])
        self._append(entries)

    def created(self) -> frozenset[str]:
        return frozenset(entry[1] for entry in self._read() if entry[0] == "created")

    def end_turn(self) -> list[str]:
        """The code that changed in this turn, after the last thing that was run."""
        before: dict[str, str] = {}
        for entry in self._read():
            if entry[0] == "changed":
                before.setdefault(entry[1], entry[2])
            elif entry[0] in ("ran", "ended"):
                before.clear()
        self._append([["ended"]] if before else [])
        # A call that failed, or that the user refused, has left its file as it was.
        changed = [path for path in before if UNKNOWN in path or _state(path) != before[path]]
        # Clearing away a scratch file changes nothing in the project.
        cleared = {path for path in self.created() if not _state(path)}
        changed = [path for path in changed if path not in cleared]
        names = ["some files" if UNKNOWN in p else relative(p, self._project) for p in changed]
        return list(dict.fromkeys(names))

    def _touches_code(self, change: Change) -> bool:
        unnamed = change.how in ("sed", "unknown") and change.path.endswith(UNKNOWN)
        return unnamed or is_code(change.path, self._project)

    def _append(self, entries: list[list[str]]) -> None:
        if not entries:
            return
        os.makedirs(self._folder, mode=0o700, exist_ok=True)
        if os.lstat(self._folder).st_uid != os.getuid():
            raise PermissionError(f"{self._folder} belongs to another user")
        with open(self._path, "a", encoding="utf-8") as file:
            file.write("".join(wire.dumps(entry) + "\n" for entry in entries))

    def _read(self) -> list[list[str]]:
        try:
            with open(self._path, encoding="utf-8") as file:
                return [wire.loads(line) for line in file if line.endswith("]\n")]
        except (OSError, ValueError):
            return []


def _state(path: str) -> str:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ""
    return f"{status.st_mtime_ns} {status.st_size} {status.st_ino}"
