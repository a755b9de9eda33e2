"""Work with one scenario by hand."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from amberfw.cli.console import say
from amberfw.config.compose import compose_config
from amberfw.errors import UsageError
from amberfw.resources import SCENARIOS
from amberfw.run.handout import Marks, grade, hand_out
from amberfw.sandbox.backends import Backend, choose
from amberfw.scenario.load import load_suite


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")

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

    for action in (layout, grading):
        action.add_argument("--sandbox", default="auto", help="as sandbox= in a run")


def execute(arguments: Namespace) -> int:
    arguments.action(arguments)
    return 0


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
