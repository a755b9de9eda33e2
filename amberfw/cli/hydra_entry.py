"""A run or a sweep, composed by Hydra from the command line."""

import os
from argparse import Namespace

from hydra._internal.utils import get_args_parser

from amberfw.cli import process
from amberfw.cli.main import VERBS
from amberfw.cli.shell_lines import quoted
from amberfw.config.compose import Composer, resolved
from amberfw.errors import UsageError, suggest


def launch(words: list[str]) -> int:
    """Each import waits until it is needed, so that --help and a bad config answer quickly."""
    _refuse_unknown_verb(words)
    if words == ["--version"]:
        from importlib.metadata import version

        print(f"amberfw {version('amberfw')}")
        return 0
    parser = get_args_parser()
    parser.prog, parser.usage = "amberfw", "amberfw [--multirun] [overrides], or amberfw --help"
    arguments = parser.parse_intermixed_args([quoted(word) for word in words])
    if arguments.experimental_rerun:
        raise UsageError("To go on with a run, use `amberfw resume FOLDER`.")
    asked = ("help", "hydra_help", "cfg", "resolve", "info", "shell_completion")
    if any(getattr(arguments, flag) for flag in asked):
        from amberfw.cli.hydra_info import print_info

        return print_info(parser, arguments)
    return _run(arguments)


def _run(arguments: Namespace) -> int:
    from amberfw.config.grid import Grid
    from amberfw.config.run import RunConfig

    composer = Composer(arguments.config_dir, arguments.config_path, arguments.config_name)
    grid = Grid(composer, arguments.overrides, arguments.multirun)
    points = list(grid.points())
    os.environ.update(resolved(grid.master, "hydra.job.env_set"))

    from amberfw.cli.running import do_run, do_sweep
    from amberfw.run.job import Job
    from amberfw.run.loading import with_its_file
    from amberfw.run.sweep import plan_sweep

    process.settle()
    if not grid.is_sweep:
        [point] = points
        assert isinstance(point.config, RunConfig)
        return do_run(Job(with_its_file(point.config), point.folder, point.overrides))
    sweep = plan_sweep(grid.folder, points)
    if grid.master.hydra.launcher._target_.endswith(".BasicLauncher"):
        return do_sweep(sweep)
    from amberfw.cli.hydra_launchers import spread_by

    return do_sweep(sweep, spread_by(composer, grid.master, grid.folder))


def _refuse_unknown_verb(words: list[str]) -> None:
    if words and words[0].replace("-", "").isalpha() and not words[0].startswith("-"):
        raise UsageError(f"There is no verb '{words[0]}'. {suggest(words[0], VERBS)}")
