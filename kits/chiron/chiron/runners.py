"""Which commands run tests, and which run anything at all."""

from __future__ import annotations

from chiron import patterns
from chiron.actions import Command
from chiron.paths import has_test_name
from chiron.wrappers import SHELLS, is_python

_RUNNERS = "pytest py.test unittest nose2 nosetests tox nox jest vitest mocha ava rspec phpunit "
_RUNNERS += "ctest bats prove cypress"
# These run tests when one of their words says so.
_BUILD_TOOLS = "make just npm yarn pnpm bun deno cargo go mvn mvnw gradle gradlew dotnet mix rake "
_BUILD_TOOLS += "rails swift bazel sbt composer hatch meson playwright flutter dart manage.py zig"
_TEST_TASK = r"(.*:)?(t|tests?|check|verify|nextest|spec)([:_-].*)?|.*[-_]tests?|.*[a-z]Test"
_NO_RUN = {"--version", "--help", "-h", "--collect-only", "--co", "--list", "--listTests"}
_HIDING_OPTIONS = ("-Dmaven.test.failure.ignore", "-DtestFailureIgnore", "--suppress-tests-failed")
# These look at files or shuffle them, which shows nothing about whether the code works.
_INERT = (
    ": [ apply_patch awk basename cat cd chmod cmp cp cut date dd diff dirname du echo egrep exit "
    "false fd file find gh git grep head jq less ln ls mkdir mv nl od patch popd printf pushd pwd "
    "read realpath rg rm rmdir sed set sleep sort stat tail tee test touch tr tree true truncate "
    "type uniq unlink wc which xxd pip pip3"
)


def runs_something(command: Command) -> bool:
    if command.words[:1] == ["./test"]:
        return True
    return command.name not in ("", *_INERT.split()) and command.arguments != ["--version"]


def hides_test_failure(command: Command) -> bool:
    hidden = command.swallowed or any(
        word.startswith(_HIDING_OPTIONS) and not word.endswith("=false") for word in command.words
    )
    return hidden and _runs_tests(command)


def _runs_tests(command: Command) -> bool:
    name, words = command.name, command.arguments
    if not _NO_RUN.isdisjoint(words):
        return False
    if is_python(command) or name in (*SHELLS, "node", "ruby"):
        if "--test" in words:
            return True
        name, *words = [word for word in words if not word.startswith("-")] or [""]
        name = name.rpartition("/")[2]
    if name in _RUNNERS.split():
        return True
    if name in _BUILD_TOOLS.split():
        if words[:1] in (["install"], ["add"], ["uninstall"], ["remove"], ["clean"]):
            return False
        return any(word in _RUNNERS.split() or patterns.matches(_TEST_TASK, word) for word in words)
    is_script = name != command.name or "/" in "".join(command.words[:1])
    return is_script and has_test_name(name.replace("-", "_"))
