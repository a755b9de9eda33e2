"""The plan of a run or sweep, printed in place of running it."""

from datetime import timedelta
from pathlib import Path

from amberfw.cli.console import out, say
from amberfw.cli.failures import shared_by
from amberfw.report.terminal.tables import new_table
from amberfw.run import schedule
from amberfw.run.forecast import History
from amberfw.run.job import Job
from amberfw.run.loading import load_key
from amberfw.run.scope import scope_of
from amberfw.run.sweep import Sweep
from amberfw.text import count, printable


def print_run_plan(job: Job, resume: bool) -> None:
    keys = (schedule.lacking if resume else schedule.planned)(job, scope_of(job.config).ids)
    print_plan(Sweep(job.folder, [job], {job.folder: keys}))


def print_plan(sweep: Sweep) -> None:
    history = History([Path("outputs"), sweep.folder.parent])
    shared = shared_by([job.overrides for job in sweep.jobs])
    table = new_table("job")
    for heading in ("trials", "loads", "expected"):
        table.add_column(heading, justify="right", no_wrap=True)
    loaded, loads, times = None, 0, []
    for job in sweep.jobs:
        keys, key = sweep.lacking[job.folder], load_key(job.config.model)
        loading = bool(keys and key and key != loaded)
        loaded, loads = key if keys else loaded, loads + loading
        times.append(history.seconds(job, keys))
        own = " ".join(word for word in job.overrides if word not in shared)
        name = own or f"model={job.config.model.label} harness={job.config.harness.label}"
        trials = f"{schedule.without_controls(keys):,}"
        table.add_row(printable(name), trials, "model" * loading, _duration(times[-1]))
    out.print(table)

    every = [key for keys in sweep.lacking.values() for key in keys]
    controls = len(every) - schedule.without_controls(every)
    besides = f" and {count(controls, 'control trial')}" if controls else ""
    say(
        f"{count(len(sweep.jobs), 'job')}, {count(len(every) - controls, 'trial')}{besides}, "
        f"{count(loads, 'model load')}."
    )
    say(_expectation(times))
    say("This was a dry run: nothing was run or written.")


def _expectation(times: list[float | None]) -> str:
    known = [seconds for seconds in times if seconds is not None]
    if not known:
        return "Expected time: unknown, since no earlier run under outputs/ used these models."
    unknown = len(times) - len(known)
    rest = f" That leaves out {count(unknown, 'job')} whose model has not run." if unknown else ""
    return f"Expected time: {_duration(sum(known))} by earlier runs, model loads aside.{rest}"


def _duration(seconds: float | None) -> str:
    return "unknown" if seconds is None else str(timedelta(seconds=round(seconds)))
