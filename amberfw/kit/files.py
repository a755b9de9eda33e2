"""Reading a kit's files from disk, within limits."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from amberfw.errors import UsageError
from amberfw.text import decode

MAX_BYTES = 20_000_000
MAX_FILES = 2_000
MAX_INSTRUCTION_BYTES = 200_000
MAX_IMPORT_DEPTH = 5

# Litter, and files that tend to hold secrets.
_LEFT_OUT = re.compile(r"\.git|\.venv|__pycache__|\.\w+_cache|\.DS_Store|\.env(\..*)?")
_CODE_OR_IMPORT = re.compile(r"```.*?```|`[^`\n]*`|(?<!\S)@([\w./~-]*\w)", re.DOTALL)


@dataclass(frozen=True)
class File:
    data: bytes
    executable: bool = False


def read_folder(root: Path) -> dict[str, File]:
    files: dict[str, File] = {}
    room = MAX_BYTES
    for folder, folders, names in os.walk(root, followlinks=True, onerror=_reraise):
        folders[:] = sorted(name for name in folders if not _LEFT_OUT.fullmatch(name))
        here = Path(folder)
        if any(here.resolve() == parent.resolve() for parent in here.parents):
            raise UsageError(f"{here} is a link to a folder above itself. Remove it.")
        for path in (here / name for name in sorted(names) if not _LEFT_OUT.fullmatch(name)):
            if not (path.is_file() and path.resolve().is_relative_to(root)):
                raise UsageError(f"{path} is not a file inside the kit. Put a copy in its place.")
            room -= path.stat().st_size
            if room < 0 or len(files) == MAX_FILES:
                raise UsageError(
                    f"The kit {root} is over the limit of {MAX_BYTES // 10**6} MB or "
                    f"{MAX_FILES:,} files. Point kit.path at a folder that holds the kit alone."
                )
            files[path.relative_to(root).as_posix()] = _read(path)
    return files


def read_instructions(path: Path, notes: list[str]) -> str:
    """The text, followed by the files of its folder that it imports with `@path`."""
    root = path.parent.resolve()
    texts: dict[Path, str] = {}
    queue = [(path, 0)]
    size = 0
    for file, depth in queue:
        if file.resolve() in texts:
            continue
        size += file.stat().st_size
        if size > MAX_INSTRUCTION_BYTES:
            raise UsageError(
                f"{path} is over the limit of {MAX_INSTRUCTION_BYTES // 1000} kB. Shorten it."
            )
        text = texts[file.resolve()] = decode(file.read_bytes()).strip()
        if "\0" in text:
            raise UsageError(f"{file} is not text. Save it as UTF-8.")
        for name in filter(None, _CODE_OR_IMPORT.findall(text)):
            target = Path(os.path.realpath(file.parent / name))
            allowed = target.is_relative_to(root) and not _LEFT_OUT.fullmatch(target.name)
            if allowed and depth < MAX_IMPORT_DEPTH and target.is_file():
                queue.append((target, depth + 1))
            elif name.endswith(".md") or target.is_file():
                notes.append(f"{file.name} imports @{name}, which is not in the kit and not sent.")
    return "\n\n".join(texts.values())


def write_folder(files: dict[str, File], root: Path) -> None:
    for name, file in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(file.data)
        path.chmod(0o755 if file.executable else 0o644)


def _read(path: Path) -> File:
    """Scripts lose what Windows did to them: a shell chokes on a BOM or a carriage return."""
    data = path.read_bytes()
    plain = data.removeprefix(b"\xef\xbb\xbf")
    script = plain.startswith(b"#!") or path.suffix == ".sh"
    if script:
        data = plain.replace(b"\r\n", b"\n")
    return File(data, script or bool(path.stat().st_mode & 0o100))


def _reraise(error: OSError) -> None:
    raise error
