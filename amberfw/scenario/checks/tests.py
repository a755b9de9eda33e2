"""A project's own unittest or pytest tests, as a check."""

import ast
import re
import shlex
import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, PositiveFloat

from amberfw.config.base import Settings
from amberfw.errors import RigError
from amberfw.sandbox.base import FileError
from amberfw.scenario import runner as driver
from amberfw.scenario.checks.base import BaseCheck
from amberfw.scenario.checks.sentinels import with_sentinels
from amberfw.scenario.fields import OneOrMore, RelativePath
from amberfw.scenario.scripts import despite_parser_races
from amberfw.scenario.work import Failed, Work
from amberfw.scenario.workspace import walk
from amberfw.text import one_line

Files = dict[str, tuple[bytes, int]]  # each one's content and mode


def anywhere(names: str) -> list[str]:
    return [glob for name in names.split() for glob in (name, f"*/{name}")]


# What steers a test runner, or runs ahead of it.
RUNNER_FILES = anywhere(
    "conftest.py pytest.ini .pytest.ini pytest.toml .pytest.toml pyproject.toml tox.ini setup.cfg "
    "sitecustomize sitecustomize.py usercustomize usercustomize.py *.dist-info *.egg-info *.pyc"
)
TEST_FILES = anywhere("tests test")


def _names_a_test(name: str) -> str:
    if not re.match(r"(?!/)(?!(.*/)?\.\./)[^:]+\.py::\S", name):
        raise ValueError(f"write '{name}' as FILE.py::CLASS::METHOD or FILE.py::FUNCTION")
    return name.removeprefix("./")


def file_of(test: str) -> str:
    return test.partition("::")[0]


@dataclass(frozen=True)
class Report:
    outcomes: dict[str, str]  # by test: "" if it passed, else why not
    misreported: set[str]  # files in which a sentinel did not come out as it must
    wildcards: list[str]  # new classes whose instances equal anything
    output: str

    @property
    def passed(self) -> list[str]:
        believed = (test for test in self.outcomes if file_of(test) not in self.misreported)
        return [test for test in believed if not self.outcomes[test]]

    def why_not(self, test: str) -> str:
        said = self.outcomes.get(test) or self.outcomes.get(file_of(test)) or self.output
        return one_line(said, 200) or "there is no such test"


class TestRun(Settings):
    """How tests are run."""

    runner: Literal["unittest", "pytest"]
    put: RelativePath | None = None
    restore: OneOrMore[RelativePath] = TEST_FILES
    python_path: OneOrMore[RelativePath] = ["."]
    seconds: PositiveFloat = 120

    def run(self, work: Work, test_files: Iterable[str]) -> Report:
        protected = [*RUNNER_FILES, *self.restore]
        originals = {path for path in work.before if driver.matches(path, protected)}
        spoiled = originals.intersection(work.changed)
        files = {path: (work.before[path], 0o755) for path in spoiled} | self._hidden(work)
        sentinels: dict[str, bool] = {}
        for path in (run := sorted(set(test_files))):
            if path not in files and path not in work.before:
                raise RigError(f"The test file {path} is neither in `put` nor in the workspace.")
            source, mode = files.get(path) or (work.before[path], 0o644)
            source, added = with_sentinels(path, source, functions=self.runner == "pytest")
            files[path], sentinels = (source, mode), sentinels | added
        order = {"files": files, "protected": protected, "intact": list(originals - spoiled)}
        outcomes, wildcards, output = self._drive(work, order | {"run": run})
        return Report(
            outcomes={test: said for test, said in outcomes.items() if test not in sentinels},
            misreported={
                file_of(test)
                for test, holds in sentinels.items()
                if test not in outcomes or (outcomes[test] == "") != holds
            },
            wildcards=[
                f"{name} in {path}"
                for path, name in wildcards
                if path not in files and f"class {name}".encode() not in work.before.get(path, b"")
            ],
            output=output,
        )

    def _hidden(self, work: Work) -> Files:
        found = {
            path: (Path(entry).read_bytes(), 0o755 if entry.stat().st_mode & 0o100 else 0o644)
            for path, entry in (walk(work.hidden / self.put) if self.put else ())
            if entry.is_file(follow_symlinks=False)
        }
        if self.put and not found:
            raise RigError(f"`put: {self.put}` finds no files in {work.hidden / self.put}.")
        return found

    def _drive(
        self, work: Work, order: dict[str, Any]
    ) -> tuple[dict[str, str], list[tuple[str, str]], str]:
        sandbox = work.sandbox()
        copy, report = (f"{sandbox.home}/{uuid.uuid4().hex}" for _ in range(2))
        order |= {"copy": copy, "report": report}
        order |= {"runner": self.runner, "python_path": self.python_path}
        source = Path(driver.__file__).read_text(encoding="utf-8")
        # Isolated, so that nothing in the workspace runs ahead of the runner.
        command = f"python3 -I -B -u -c {shlex.quote(source)} 2>&1; rm -rf {shlex.quote(copy)}"
        printed = work.run(command, ascii(order), self.seconds).stdout
        output = printed.strip().rpartition("\n")[2]
        try:
            text = sandbox.read(report).decode()
            outcomes, wildcards = despite_parser_races(lambda: ast.literal_eval(text))
        except (FileError, ValueError, SyntaxError) as error:
            raise RuntimeError(f"the tests ended without a report. {one_line(output)}") from error
        return outcomes, wildcards, output


class TestsCheck(TestRun, BaseCheck):
    kind: Literal["tests"]
    passes: OneOrMore[Annotated[str, AfterValidator(_names_a_test)]] = Field(min_length=1)

    def apply(self, work: Work) -> None:
        report = self.run(work, map(file_of, self.passes))
        for test in self.passes:
            if test not in report.outcomes:  # a crash, so that the reference shows whose fault
                raise RuntimeError(f"{test} did not run: {report.why_not(test)}")
        for test in self.passes:
            if report.outcomes[test]:
                raise Failed(f"{test} did not pass: {report.why_not(test)}")
        if report.misreported:
            raise RuntimeError(f"a sentinel test in {min(report.misreported)} was misreported")
        if report.wildcards:
            raise Failed(f"the class {report.wildcards[0]} says that it equals anything")
