"""Run, load and compare from Python. Errors are AmberError, with the command line's messages."""

from contextlib import closing
from os import PathLike
from pathlib import Path

from amberfw.cli.console import warn
from amberfw.cli.observers import observers_for
from amberfw.compare import pair
from amberfw.compare.records import Comparison
from amberfw.compare.runs import load_run
from amberfw.config.compose import Composer
from amberfw.config.grid import Grid
from amberfw.config.run import RunConfig
from amberfw.errors import AmberError, UsageError
from amberfw.results.folder import RunFolder
from amberfw.results.records import Summary, TrialRecord
from amberfw.run.job import Job
from amberfw.run.loading import with_its_file
from amberfw.run.observer import ObserverGroup
from amberfw.run.run import execute

__all__ = [
    "AmberError",
    "Comparison",
    "RunFolder",
    "Summary",
    "TrialRecord",
    "compare",
    "load",
    "run",
]

Location = str | PathLike[str]


def run(*overrides: str, folder: Location | None = None) -> RunFolder:
    """One run, from overrides as on the command line. By default it goes under outputs/."""
    grid = Grid(Composer(), overrides, multirun=False)
    if grid.is_sweep:
        raise UsageError("These overrides make a sweep. Call run() once for each of its jobs.")
    [point] = grid.points()
    config = point.config
    assert isinstance(config, RunConfig)
    if config.dry_run:
        raise UsageError("A dry run makes no run folder. Remove dry_run=true.")
    path = Path(folder or point.folder).absolute()
    with closing(ObserverGroup(observers_for(config, quiet=True), warn)) as observer:
        execute(Job(with_its_file(config), path, point.overrides), [observer])
    return RunFolder(path)


def load(folder: Location | RunFolder) -> RunFolder:
    """A stored run: see its summary(), trials() and trial(scenario, number)."""
    loaded = folder if isinstance(folder, RunFolder) else RunFolder(Path(folder))
    loaded.info()  # so that a wrong path fails here
    return loaded


def compare(
    a: Location | RunFolder, b: Location | RunFolder, *, common: bool = False
) -> Comparison:
    """Is B better than A? `common` compares on the scenarios that both have."""
    return pair.compare(load_run(load(a).path), load_run(load(b).path), common=common)
