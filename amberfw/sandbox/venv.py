"""Showing a Python virtual environment in a sandbox, read-only."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from amberfw.errors import RigError
from amberfw.sandbox.base import Access

OLDEST_PYTHON = (3, 10)  # the search tool and the checks run on it too
# Not the whole folder: `python -m venv .` puts the project, with its history, beside these.
_PARTS = ("bin", "lib", "lib64", "pyvenv.cfg")


def with_venv(access: Access, venv: Path | None) -> Access:
    """The access, with the environment's packages, and its `python3` first on PATH."""
    if venv is None:
        return access
    if not ((venv / "pyvenv.cfg").is_file() and (venv / "bin/python3").exists()):
        raise RigError(
            f"{venv} is not a working virtual environment. Make one there with `python3 -m venv`, "
            "or correct the path."
        )
    version = re.search(r"(?m)^version(?:_info)? *= *(\d+)\.(\d+)", _settings(venv))
    if version and (int(version[1]), int(version[2])) < OLDEST_PYTHON:
        raise RigError(f"{venv} has Python {version[1]}.{version[2]}. Make it with 3.10 or later.")
    base = list(base_python(venv))
    shown = [*(venv / part for part in _PARTS), *base]
    # Any other install of amberfw holds the bundled scenarios' solutions too.
    hidden = [copy for folder in shown for copy in folder.glob("python*/*-packages/amberfw")]
    return replace(
        access,
        read_only=(*access.read_only, *shown),
        hidden=(*access.hidden, *hidden),
        programs=(venv / "bin", *access.programs),
    )


def base_python(venv: Path) -> Iterator[Path]:
    """The interpreter and the library that a virtual environment was made from."""
    if home := re.search(r"(?m)^home *= *(.+)", _settings(venv)):
        real = (venv / "bin/python").resolve()
        yield from (*Path(home[1].strip()).glob("python*"), real, real.parent.parent / "lib")


def _settings(venv: Path) -> str:
    file = venv / "pyvenv.cfg"
    return file.read_text("utf-8", errors="replace") if file.is_file() else ""
