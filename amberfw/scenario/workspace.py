"""What a workspace holds, and how that changed."""

import difflib
import os
import stat
from collections.abc import Iterator
from pathlib import Path

from amberfw.text import clip

Snapshot = dict[str, bytes]

CACHES = frozenset({"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".DS_Store"})
MAX_FILE_BYTES = 8 * 2**20
MAX_SNAPSHOT_BYTES = 200 * 2**20
MAX_SNAPSHOT_FILES = 50_000
MAX_DIFFED_BYTES = 200_000  # difflib is quadratic
MAX_DIFF_CHARS = 1_000_000


def walk(root: Path, skip: frozenset[str] = CACHES) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Everything but folders below root, shallowest first, without following a link."""
    folders = [""]
    for folder in folders:
        try:
            entries = sorted(os.scandir(root / folder), key=lambda entry: entry.name)
        except OSError:
            continue
        for entry in entries:
            if entry.name in skip:
                continue
            if entry.is_dir(follow_symlinks=False):
                folders.append(f"{folder}{entry.name}/")
            else:
                yield folder + entry.name, entry


def snapshot(root: Path) -> Snapshot:
    """The files of a workspace that nothing is writing to. A link stands as its target's name."""
    files: Snapshot = {}
    room = MAX_SNAPSHOT_BYTES
    for name, entry in walk(root, CACHES | {".git"}):
        files[name] = _content(Path(entry.path), min(room, MAX_FILE_BYTES))
        room -= len(files[name])
        if len(files) == MAX_SNAPSHOT_FILES:
            break
    return files


def changed_paths(before: Snapshot, after: Snapshot) -> list[str]:
    return sorted(path for path in before | after if before.get(path) != after.get(path))


def diff(before: Snapshot, after: Snapshot) -> str:
    parts = (_file_diff(p, before.get(p), after.get(p)) for p in changed_paths(before, after))
    return clip("".join(parts), MAX_DIFF_CHARS)


def _content(path: Path, limit: int) -> bytes:
    try:
        status = path.lstat()
        if stat.S_ISLNK(status.st_mode):
            return b"<link to " + os.fsencode(path.readlink()) + b">\n"
        if stat.S_ISREG(status.st_mode) and status.st_size <= limit:
            return path.read_bytes()
    except OSError:
        return b"<unreadable>\n"
    return f"<not read: {status.st_size} bytes>\n".encode()


def _file_diff(path: str, old: bytes | None, new: bytes | None) -> str:
    source = "/dev/null" if old is None else f"a/{path}"
    target = "/dev/null" if new is None else f"b/{path}"
    sides = [old or b"", new or b""]
    if any(b"\0" in side or len(side) > MAX_DIFFED_BYTES for side in sides) or not any(sides):
        return f"Files {source} and {target} differ\n"
    first, second = (side.decode(errors="replace").splitlines(keepends=True) for side in sides)
    lines = difflib.unified_diff(first, second, source, target)
    return "".join(line if line.endswith("\n") else line + "\n" for line in lines)
