"""The changes in a patch: Codex's apply_patch form, or a unified diff."""

from __future__ import annotations

import os

from chiron.actions import Change

_HEADERS = {"*** Add File": "write", "*** Update File": "replace", "*** Delete File": "delete"}


def changes_in_patch(patch: str, cwd: str) -> list[Change]:
    changes: list[Change] = []
    bodies: list[list[str]] = []
    moves: list[Change] = []

    def resolved(name: str) -> str:
        return os.path.normpath(os.path.join(cwd, name.strip()))

    lines = patch.splitlines()
    for previous, line, following in zip(["", *lines], lines, [*lines[1:], ""]):
        header, _, name = line.partition(": ")
        if header in _HEADERS:
            changes.append(Change(_HEADERS[header], resolved(name)))
            bodies.append([])
        elif header == "*** Move to" and changes:
            moves.append(Change("move", changes[-1].path, resolved(name)))
        elif line.startswith("+++ ") and previous.startswith("--- "):
            old, new = previous[4:].split("\t")[0], line[4:].split("\t")[0]
            if new == "/dev/null":
                changes.append(Change("delete", resolved(old.removeprefix("a/"))))
            else:
                how = "write" if old == "/dev/null" else "replace"
                changes.append(Change(how, resolved(new.removeprefix("b/"))))
            bodies.append([])
        elif bodies and not (line.startswith("--- ") and following.startswith("+++ ")):
            bodies[-1].append(line)
    for change, body in zip(changes, bodies):
        change.old = "".join(line[1:] + "\n" for line in body if line[:1] in (" ", "-", ""))
        change.new = "".join(line[1:] + "\n" for line in body if line[:1] in (" ", "+", ""))
    return changes + moves
