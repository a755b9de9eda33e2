"""A bounded look at the project: its top level, its test command and its specs."""

from __future__ import annotations

import os
import re
from itertools import islice

MAX_NAMES = 30
MAX_SPECS = 12
MAX_NAME_LENGTH = 60

_LITTER = {".git", ".venv", "venv", "node_modules", "__pycache__", ".DS_Store", ".claude", ".codex"}
_SPEC = re.compile(
    r"(spec(ification)?s?|openspec|design|requirements|rfcs?|adrs?|contributing|architecture)"
    r"(\.(md|rst|adoc))?|spec\.txt|.*[-_.]spec\.(md|rst|txt)",
    re.IGNORECASE,
)
_PROSE = (".md", ".rst", ".txt", ".adoc", ".yaml", ".yml", ".json", ".feature")
# The first row whose file exists and holds the pattern names the test command.
_TEST_COMMANDS = (
    ("Makefile", r"(?m)^test\s*:", "make test"),
    ("justfile", r"(?m)^test\b.*:", "just test"),
    ("pnpm-lock.yaml", "", "pnpm test"),
    ("yarn.lock", "", "yarn test"),
    ("package.json", r'"test"\s*:\s*"(?!echo)', "npm test"),
    ("Cargo.toml", "", "cargo test"),
    ("go.mod", "", "go test ./..."),
    ("pytest.ini", "", "python3 -m pytest"),
    ("conftest.py", "", "python3 -m pytest"),
    ("pyproject.toml", "pytest", "python3 -m pytest"),
    ("setup.cfg", "pytest", "python3 -m pytest"),
    ("tox.ini", "", "tox"),
    ("pom.xml", "", "mvn test"),
    ("gradlew", "", "./gradlew test"),
    (".rspec", "", "bundle exec rspec"),
    ("mix.exs", "", "mix test"),
    ("run_tests.sh", "", "bash run_tests.sh"),
    ("test.sh", "", "bash test.sh"),
    ("Makefile", r"(?m)^check\s*:", "make check"),
)


def inventory(root: str) -> str:
    lines = [
        f"Project files: {_listed(_names(root), MAX_NAMES) or 'none'}",
        f"Test command (a guess from the files): {_test_command(root) or 'none found'}",
    ]
    if specs := _specs(root):
        lines.append(f"Specs, to read before editing: {_listed(specs, MAX_SPECS)}")
    return "\n".join(lines)


def _test_command(root: str) -> str | None:
    for name, pattern, command in _TEST_COMMANDS:
        path = os.path.join(root, name)
        if os.path.isfile(path) and re.search(pattern, _head(path)):
            return command
    for folder in ("tests", "test", ""):
        here = os.path.join(root, folder)
        if tests := [name for name in _names(here) if re.fullmatch(r"test_.*\.py", name)]:
            if "TestCase" not in _head(os.path.join(here, tests[0])):
                return "python3 -m pytest"
            return "python3 -m unittest" + (f" discover -s {folder}" if folder else "")
    return None


def _specs(root: str) -> list[str]:
    found = []
    for folder in ("", "docs/", "doc/", ".github/", ".kiro/"):
        for name in _names(os.path.join(root, folder)):
            if not _SPEC.fullmatch(name.rstrip("/")):
                continue
            if not name.endswith("/"):
                found.append(folder + name)
            elif name != "requirements/":  # pip's, as a rule
                inside = _names(os.path.join(root, folder, name))
                wanted = _PROSE if name == "spec/" and ".rspec" in _names(root) else (*_PROSE, "/")
                found += [folder + name + file for file in inside if file.endswith(wanted)]
    return found


def _names(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            kept = [entry for entry in islice(entries, 5_000) if entry.name not in _LITTER]
            names = [entry.name + "/" * entry.is_dir() for entry in kept]
    except OSError:
        return []
    return sorted(names, key=lambda name: (name.startswith("."), name))


def _head(path: str) -> str:
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(50_000) if os.path.isfile(path) else ""
    except OSError:
        return ""


def _listed(names: list[str], limit: int) -> str:
    """A name is data: one that could pass for a line of instructions is quoted."""
    shown = [(name if name.isprintable() else ascii(name))[:MAX_NAME_LENGTH] for name in names]
    more = f", and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(shown[:limit]) + more
