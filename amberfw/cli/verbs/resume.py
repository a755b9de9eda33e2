"""Finish an interrupted run or sweep: missing trials are run, and invalid ones tried again."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from amberfw.cli.running import do_run, do_sweep
from amberfw.run.job import Job
from amberfw.run.resume import CHANGEABLE, reopen


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="a run's or a sweep's folder")
    parser.add_argument(
        "changes",
        nargs="*",
        metavar="KEY=VALUE",
        help=f"for this time only, any of: {', '.join(CHANGEABLE)}",
    )


def execute(arguments: Namespace) -> int:
    work = reopen(arguments.folder, arguments.changes)
    return do_run(work, resume=True) if isinstance(work, Job) else do_sweep(work)
