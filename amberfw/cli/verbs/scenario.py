"""Make a scenario of your own, or work through one by hand."""

import json
import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from amberfw.authoring.from_commit import Options, from_commit
from amberfw.authoring.json_schema import scenario_schema
from amberfw.authoring.scaffold import scaffold
from amberfw.cli.console import say
from amberfw.config.compose import compose_config
from amberfw.errors import UsageError
from amberfw.resources import SCENARIOS
from amberfw.run.handout import Marks, grade, hand_out
from amberfw.sandbox.backends import Backend, choose
from amberfw.scenario.load import load_suite
from amberfw.text import count, one_line

_MOST_LISTED = 5


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")

    new = actions.add_parser("new", help="write a small scenario to start from")
    new.set_defaults(action=_new)

    commit = actions.add_parser("from-commit", help="make a scenario from a bug-fix commit")
    add = commit.add_argument
    add("repository", type=Path, help="a git repository, which is only read")
    add("commit", help="a commit that fixes a bug and has a test for it")
    add("--venv", type=Path, help="the environment that the tests need (default: its .venv)")
    add("--runner", choices=["unittest", "pytest"], help="default: pytest, if the venv has it")
    add("--all-tests", action="store_true", help="guard the tests that it does not touch too")
    add("--keep", action="append", default=[], metavar="GLOB", help="files that are no secret")
    add("--seconds", type=float, default=Options.seconds, help="for one run of the tests (300)")
    commit.set_defaults(action=_from_commit)

    for action in (new, commit):
        action.add_argument("folder", type=Path, help="a new folder, such as scenarios/SUITE/ID")

    schema = actions.add_parser("schema", help="print the JSON Schema of scenario.yaml")
    schema.set_defaults(action=lambda _: print(json.dumps(scenario_schema(), indent=1)))

    listing = actions.add_parser("list", help="list scenarios")
    listing.add_argument("folder", type=Path, nargs="?", default=SCENARIOS)
    listing.set_defaults(action=_list)

    layout = actions.add_parser(
        "layout", help="write a scenario's prompt and workspace to a folder"
    )
    layout.add_argument("scenario", help="a bundled scenario's id, or a scenario's folder")
    layout.add_argument("folder", type=Path, help="a new folder")
    layout.add_argument("--seed", type=int, default=0)
    layout.add_argument("--trial", type=int, default=0)
    layout.set_defaults(action=_layout)

    grading = actions.add_parser("grade", help="grade such a folder and an answer")
    grading.add_argument("folder", type=Path)
    grading.add_argument(
        "--answer",
        action="append",
        default=[],
        help="the final reply, once for each turn (default: answer.md, or answer-1.md, ...)",
    )
    grading.add_argument("--json", action="store_true", help="print one JSON object")
    grading.set_defaults(action=_grade)

    for action in (commit, layout, grading):
        action.add_argument("--sandbox", default="auto", help="as sandbox= in a run")


def execute(arguments: Namespace) -> int:
    arguments.action(arguments)
    return 0


def _new(arguments: Namespace) -> None:
    scaffold(arguments.folder)
    say(f"Wrote {arguments.folder}. Its scenario.yaml explains each part.")
    _say_how_to_run(arguments.folder)


def _from_commit(arguments: Namespace) -> None:
    if not 0 < arguments.seconds < 1e6:
        raise UsageError(f"--seconds is {arguments.seconds:g}. Give a time above 0, such as 600.")
    options = Options(
        arguments.venv, arguments.runner, arguments.all_tests, arguments.keep, arguments.seconds
    )
    folder = arguments.folder
    say("The commit's tests will run in the sandbox, up to six times.")
    made = from_commit(arguments.repository, arguments.commit, folder, _backend(arguments), options)
    fixed, kept, unusable = made.proof.fixed, made.proof.kept, made.proof.unusable
    say(f"Wrote {folder}. Tests run by {made.runner}, with {made.venv or 'the standard library'}.")
    say(f"Must be fixed: {count(len(fixed), 'test')}. Must go on passing: {len(kept)}.")
    for test in list(unusable)[:_MOST_LISTED]:
        say(f"Not used, as it does not pass with the fix: {test} ({one_line(unusable[test], 80)})")
    if len(unusable) > _MOST_LISTED:
        say(f"Not used: {len(unusable) - _MOST_LISTED} more.")
    if made.secrets:
        say(f"Left out as likely secrets (--keep GLOB keeps one): {', '.join(made.secrets)}")
    if made.submodules:
        say(f"Left out as submodules: {', '.join(made.submodules)}")
    say(f"Edit the prompt in {folder}/scenario.yaml: a commit's message may give the fix away.")
    _say_how_to_run(folder)


def _say_how_to_run(folder: Path) -> None:
    choice = [f"suite.paths=[{json.dumps(str(folder), ensure_ascii=False)}]"]
    if folder.resolve().is_relative_to(Path("scenarios").resolve()):
        choice = ["suite=own", f"only={folder.resolve().name}"]
    say(f"To prove it sound:  amberfw audit {shlex.quote(str(folder))}")
    say(f"To run it:          amberfw {shlex.join(choice)}  (add model=... for a real model)")


def _list(arguments: Namespace) -> None:
    for one in load_suite([arguments.folder]):
        say(f"{one.suite:17} {one.id:34} {one.spec.difficulty}  {one.spec.title}")


def _layout(arguments: Namespace) -> None:
    path = Path(arguments.scenario)
    own = path.exists() or "/" in arguments.scenario
    scenario, *others = load_suite([path]) if own else load_suite([SCENARIOS], [path.name])
    if others:
        raise UsageError(f"{path} holds several scenarios. Name one of their folders.")
    folder = arguments.folder
    hand_out(scenario, folder, _backend(arguments), seed=arguments.seed, trial=arguments.trial)
    many = "-N" if len(scenario.spec.prompt) > 1 else ""
    say(f"Do what {folder}/prompt{many}.md asks in {folder}/workspace.")
    say(f"Put the reply in {folder}/answer{many}.md, then: amberfw scenario grade {folder}")


def _grade(arguments: Namespace) -> None:
    marks = grade(arguments.folder, _backend(arguments), arguments.answer)
    if arguments.json:
        print(json.dumps(vars(marks) | {"checks": [check.model_dump() for check in marks.checks]}))
    else:
        _print_marks(marks)


def _print_marks(marks: Marks) -> None:
    for check in marks.checks:
        say(f"{'holds' if check.held else 'fails'}  {check.id}  {check.detail}".rstrip())
    if marks.not_graded:
        say(f"Not graded, since they need a trajectory: {', '.join(marks.not_graded)}")
    verdict = "passed" if marks.passed else "failed"
    say(f"{marks.scenario}: {verdict}, correctness {marks.correctness:g}")


def _backend(arguments: Namespace) -> Backend:
    return choose(compose_config([f"sandbox={arguments.sandbox}"]).sandbox)
