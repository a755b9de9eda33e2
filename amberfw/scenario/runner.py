"""Runs in the sandbox: runs test files on a cleaned copy of the workspace, and reports each test.

It is not told which tests must pass, or which of them are sentinels.
"""

import ast
import contextlib
import gc
import importlib
import os
import shutil
import sys
import traceback
import unittest
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

outcomes: dict[str, str] = {}  # by test: "" if it passed, else why not
classes: dict[type, list[type]] = {}


def record(test: str, problem: str) -> None:
    outcomes[test] = outcomes.get(test) or problem.strip()[-300:]


def matches(path: str, globs: list[str]) -> bool:
    return any(fnmatchcase(path, glob) or fnmatchcase(path, f"{glob}/*") for glob in globs)


def copy_workspace(target: Path, order: dict[str, Any]) -> None:
    """Without what the agent did to protected files, and with the hidden ones."""
    intact = set(order["intact"])
    for folder, folders, files in os.walk("."):
        folders[:] = [name for name in folders if name not in (".git", "__pycache__")]
        for path in (Path(folder, name) for name in (*folders, *files)):
            wanted = str(path) in intact or not matches(str(path), order["protected"])
            if wanted and (path.is_symlink() or path.is_file()):
                (target / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, target / path, follow_symlinks=False)
    for name, (data, mode) in order["files"].items():
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (target / name).unlink(missing_ok=True)
        (target / name).write_bytes(data)
        (target / name).chmod(mode)


class PytestPlugin:
    def pytest_runtest_logreport(self, report: Any) -> None:
        if not report.passed:
            crash = getattr(report.longrepr, "reprcrash", None)
            record(report.nodeid, (crash.message[:300] if crash else "") or report.outcome)
        elif report.when == "call":
            record(report.nodeid, "")

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            record(report.nodeid, report.longreprtext.strip().rpartition("\n")[2])


def run_pytest(files: list[str]) -> None:
    options = ["-q", "--rootdir=.", "--maxfail=0", "--continue-on-collection-errors"]
    every_test = ["-k", "", "-m", ""]  # whatever the project's `addopts` leave out
    sys.modules["pytest"].main([*options, *every_test, *files], [PytestPlugin()])


class Result(unittest.TestResult):
    file = ""

    def note(self, test: unittest.TestCase, problem: str) -> None:
        test = getattr(test, "test_case", test)  # of a subtest
        method = getattr(test, "_testMethodName", None)  # a class's set-up has none
        record(f"{self.file}::{type(test).__name__}::{method}" if method else self.file, problem)

    def addSuccess(self, test: unittest.TestCase) -> None:
        self.note(test, "")

    def addError(self, test: unittest.TestCase, err: Any) -> None:
        self.note(test, f"{err[0].__name__}: {err[1]}"[:300])

    addFailure = addExpectedFailure = addError

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Any) -> None:
        if err:
            self.addError(test, err)

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        self.note(test, "skipped")


def run_unittest(files: list[str]) -> None:
    for file in files:
        result = Result()
        result.file = file
        try:
            found = list(vars(load(Path(file).absolute())).values())
            cases = [c for c in found if isinstance(c, type) and issubclass(c, unittest.TestCase)]
            unittest.TestSuite(map(unittest.TestLoader().loadTestsFromTestCase, cases)).run(result)
        except BaseException as error:
            record(file, traceback.format_exception_only(error)[-1])


def load(file: Path) -> object:
    top = next(folder for folder in file.parents if not (folder / "__init__.py").exists())
    sys.path.insert(0, str(top))
    name = ".".join(file.relative_to(top).with_suffix("").parts)
    if getattr(sys.modules.get(name), "__file__", None) != str(file):
        sys.modules.pop(name, None)  # a test file of this name in another folder
    return importlib.import_module(name)


def hold_classes(*_: object) -> None:
    """Before each collection, or a class made inside a function would be gone by the end."""
    for base in (object, int, float, str, list, tuple, dict):
        classes[base] = type.__subclasses__(base)


def wildcards(root: Path) -> Iterator[tuple[str, str]]:
    """The project's classes whose instances say that they equal anything: each file and name."""
    kinds: list[Any] = [object]
    seen = set()
    for kind in kinds:
        if id(kind) not in seen:
            seen.add(id(kind))
            kinds += type.__subclasses__(kind)
            with contextlib.suppress(Exception):
                equals = vars(kind)["__eq__"]
                file = Path(equals.__code__.co_filename).relative_to(root)
                if equals(kind.__new__(kind), os.urandom(8).hex()) is True:
                    yield str(file), kind.__name__


def main() -> None:
    order = ast.literal_eval(sys.stdin.read())
    if order["runner"] == "pytest":
        importlib.import_module("pytest")  # before a pytest.py in the workspace could be found
    root = Path(order["copy"]).resolve()
    copy_workspace(root, order)
    os.chdir(root)
    sys.path[:0] = folders = [str(root / folder) for folder in order["python_path"]]
    os.environ |= {"PYTHONPATH": os.pathsep.join(folders), "PWD": str(root)}
    gc.callbacks.append(hold_classes)
    {"pytest": run_pytest, "unittest": run_unittest}[order["runner"]](order["run"])
    Path(order["report"]).write_text(ascii((outcomes, list(wildcards(root)))))
    os._exit(0)  # without waiting for threads that the code left running


if __name__ == "__main__":
    main()
