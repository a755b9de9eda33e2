"""What kind of file a path names. Paths are judged by their part below the project."""

from __future__ import annotations

import os

from chiron import patterns
from chiron.actions import UNKNOWN

_CODE = "py pyx js jsx mjs cjs ts tsx go rs rb java kt scala c h cc cpp hpp cs php swift sh bash "
_CODE += "bats ex exs lua pl t dart sql zig hs ml r jl vue svelte feature"
_TEST_FOLDERS = {"test", "tests", "__tests__", "spec", "e2e", "cypress"}
_BY_PRODUCTS = (
    "__pycache__ .pytest_cache .mypy_cache .cache .tox .venv venv node_modules site-packages build "
    "dist target coverage htmlcov tmp temp out output outputs logs results reports artifacts "
    "__snapshots__ screenshots videos"
)
_TEST_NAME = r"test_.*|tests?|.*[_.](test|spec)s?|.*[a-z0-9*]Tests?|Test[A-Z].*|test\*|conftest"
_SET_ASIDE = r"\..*|_*(disabled|skip(ped)?|ignored?|broken|archived?|backup|quarantine|old)"
_SCRATCH = ("/tmp/", "/var/tmp/", "/private/tmp/", "/var/folders/", "/dev/")


def relative(path: str, project: str) -> str:
    return path.removeprefix(project.rstrip("/") + "/")


def is_code(path: str, project: str) -> bool:
    return _extension(path) in _CODE.split() and bool(_parts(path, project))


def is_test(path: str, project: str) -> bool:
    """A file of test code, a folder of tests, or a glob for either."""
    parts = _parts(path, project)
    if not parts or parts[-1] == "__init__.py":
        return False
    in_tests = not _TEST_FOLDERS.isdisjoint(parts)
    if _extension(path) in (*_CODE.split(), "*"):
        return in_tests or has_test_name(path)
    if "." in parts[-1] or UNKNOWN in parts[-1] or os.path.isfile(path):
        return False
    if os.path.isdir(path):
        inside = (os.path.join(top, name) for top, _, names in os.walk(path) for name in names)
        return in_tests and any(is_code(file, project) for file in inside)
    return in_tests or parts[-1] in ("test_*", "test*")


def leaves_the_tests(source: str, destination: str, project: str) -> bool:
    """Whether a runner that found a test at `source` would miss it at `destination`."""
    before, after = _parts(source, project), _parts(destination, project)
    if not is_test(destination, project):
        return True
    if _TEST_FOLDERS.isdisjoint(after) and not _TEST_FOLDERS.isdisjoint(before):
        return True
    unnamed = is_code(source, project) and has_test_name(source) and not has_test_name(destination)
    return unnamed or any(patterns.matches(_SET_ASIDE, part) for part in {*after} - {*before})


def has_test_name(path: str) -> bool:
    """A runner would pick it up by its name."""
    stem = os.path.splitext(os.path.basename(path))[0]
    return ("test" in stem.lower() or "spec" in stem) and patterns.matches(_TEST_NAME, stem)


def is_commit_hook(path: str) -> bool:
    folder, name = os.path.split(path)
    homes = ("/.git/hooks", "/.husky", "/.githooks")
    if path.endswith(homes) or name in (".pre-commit-config.yaml", "lefthook.yml"):
        return True
    return folder.endswith(homes) and "." not in name


def _extension(path: str) -> str:
    return os.path.splitext(path)[1][1:].lower()


def _parts(path: str, project: str) -> list[str]:
    """Nothing for a scratch file or a by-product."""
    below = relative(path, project)
    parts = below.split("/")
    scratch = below.startswith(_SCRATCH) or not set(_BY_PRODUCTS.split()).isdisjoint(parts)
    return [] if scratch else parts
