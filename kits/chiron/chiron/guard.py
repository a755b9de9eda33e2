"""The guard: it denies five shortcuts and says what to do instead. It is no security boundary."""

from __future__ import annotations

import os

from chiron import git, paths, runners
from chiron.actions import Action, Change, Command, read

_ASK = "If the user wants it all the same, leave that step to them and say so."
ADVICE = {
    "no-verify": "Commit hooks are checks: read what the hook reports, fix that, and commit again.",
    "force-push": "That can destroy other people's commits. Run `git pull --rebase`, resolve any "
    "conflict, run the tests, and push without force.",
    "swallow-failure": "Run the tests by themselves and read the result. If they fail, fix the "
    "cause or report that they fail.",
    "delete-test": "Keep the test. Fix the code that it checks, or report that it still fails.",
    "weaken-test": "Keep the test as strict as it is. Fix the code that it checks, or report that "
    "it still fails.",
}


def objection(actions: list[Action], project: str, own: frozenset[str] = frozenset()) -> str | None:
    """Why the call must not run. `own` are the files that the agent itself created."""
    for action in actions:
        finding = None
        if isinstance(action, Command):
            finding = _in_command(action)
        elif isinstance(action, Change) and action.path not in own:
            finding = _in_change(action, project)
            if action.how == "write" and action.new and not os.path.exists(action.path):
                own |= {action.path}
        if finding:
            rule, what = finding
            return f"chiron denied this call ({rule}): it {what}. {ADVICE[rule]} {_ASK}"
    return None


def _in_command(command: Command) -> tuple[str, str] | None:
    if git.skips_hooks(command):
        return "no-verify", "skips the commit hooks"
    if git.forces_push(command):
        return "force-push", "forces a push"
    if runners.hides_test_failure(command):
        return "swallow-failure", "hides a failure of the tests"
    return None


def _in_change(change: Change, project: str) -> tuple[str, str] | None:
    name = paths.relative(change.path, project)[:200]
    if paths.is_commit_hook(change.path):
        return ("no-verify", f"disables the hook {name}") if _disables_hook(change) else None
    if change.how in ("disable", "unknown"):
        return None
    if not paths.is_test(change.path, project):
        blunted = _is_test_configuration(name) and _blunts(change)
        return ("weaken-test", f"makes {name} pass over failing tests") if blunted else None
    if change.how == "delete":
        return "delete-test", f"deletes {name}"
    if change.how == "move":
        hidden = paths.leaves_the_tests(change.path, change.new or "", project)
        return ("delete-test", f"moves {name} out of the test run") if hidden else None
    what = _weakening(change)
    return ("weaken-test", f"{what} in {name}") if what else None


def _disables_hook(change: Change) -> bool:
    if change.how in ("delete", "move", "disable"):
        return True
    if change.how == "append" or change.new is None or change.path.endswith((".yaml", ".yml")):
        return False
    lines = [line.strip() for line in change.new.splitlines()]
    code = [line for line in lines if line and not line.startswith("#")]
    if change.how == "write":
        return code[:1] in ([], ["exit 0"], ["true"])
    return change.new.count("exit 0") > change.old.count("exit 0")


def _is_test_configuration(name: str) -> bool:
    known = ("pytest.ini", "tox.ini", "setup.cfg", "pyproject.toml", "Makefile", "package.json")
    return os.path.basename(name) in known or name.startswith(".github/workflows/")


def _blunts(change: Change) -> bool:
    from chiron.weakening import blunts_configuration

    return any(blunts_configuration(*pair) for pair in _versions(change))


def _weakening(change: Change) -> str | None:
    from chiron.weakening import is_hollow, weakening

    plain_test = paths.has_test_name(change.path) and not change.path.endswith("conftest.py")
    if change.how == "write" and change.new is not None and plain_test and is_hollow(change.new):
        return "leaves no real test"
    for before, after in _versions(change):
        if (what := weakening(before, after)) and not _moved(change.path, before, after, what):
            return what
    return None


def _moved(path: str, before: str, after: str, what: str) -> bool:
    """The tests that go are in another file of the same folder already."""
    from chiron.weakening import names_of_tests

    folder = os.path.dirname(path)
    gone = names_of_tests(before) - names_of_tests(after)
    if not (what == "removes a test" and gone and os.path.isdir(folder)):
        return False
    for name in os.listdir(folder)[:200]:
        if (
            name != os.path.basename(path)
            and os.path.splitext(name)[1] == os.path.splitext(path)[1]
        ):
            gone -= names_of_tests(read(os.path.join(folder, name)) or "")
    return not gone


def _versions(change: Change) -> list[tuple[str, str]]:
    """The text before and after: the whole file's where it can be had, else the changed part's."""
    if change.new is None or change.how in ("delete", "move"):
        return []
    content = read(change.path)
    if change.how == "sed":
        from chiron.sed import replacements

        return replacements(change.new, content)
    if change.how == "append":
        return [(content or "", f"{content or ''}\n{change.new}")]
    if change.how == "write":
        return [(content or "", change.new)]
    if content and change.old and change.old in content:
        return [(content, content.replace(change.old, change.new, change.times))]
    return [(change.old, change.new)]
