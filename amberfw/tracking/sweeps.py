"""A sweep's parent run: it groups the runs, and carries the verdicts and the report."""

import time
from pathlib import Path
from typing import TYPE_CHECKING

from amberfw.results.folder import RunFolder, find_runs
from amberfw.results.records import RunInfo
from amberfw.run.sweep_plan import PLAN, read_plan
from amberfw.tracking import fields
from amberfw.tracking.connection import FOLDER_TAG, SWEEP_TAG, Connection

if TYPE_CHECKING:
    from mlflow.entities import Run

_FACTORS = ("model", "harness", "kit", "suite", "seed")


def sweep_folder(run: Path) -> Path | None:
    """The folder of the sweep that made a run, unless the run has been moved out of it."""
    return next((above for above in run.resolve().parents if (above / PLAN).is_file()), None)


def sweep_run(connection: Connection, info: RunInfo) -> "Run":
    """The parent of this run."""
    assert info.sweep
    name = f"sweep_{time.strftime('%Y-%m-%d_%H-%M', time.localtime(info.created))}_{info.sweep[:4]}"
    return connection.one_run(SWEEP_TAG, info.sweep, name, info.created)


def sync_sweep(connection: Connection, path: Path) -> None:
    """Bring up to date the parent of the run in `path`, from all the runs of its sweep."""
    from amberfw.tracking.sweep_artifacts import log_findings

    info, home = RunFolder(path).info(), sweep_folder(path)
    plan = read_plan(home) if home else None
    if not (home and plan and plan.id == info.sweep):
        home, plan = path.resolve().parent, None
    parent = sweep_run(connection, info)
    if plan is None and FOLDER_TAG in parent.data.tags:
        return  # the run has left its sweep, whose verdicts stand
    jobs = plan.jobs if plan else []
    runs = [run for run in find_runs(home) if run.info().sweep == info.sweep]
    summaries = [run.summary() for run in runs]
    finished, planned = sum(each.complete for each in summaries), max(len(jobs), len(runs))

    values = {key: dict.fromkeys(str(getattr(s, key)) for s in summaries) for key in _FACTORS}
    lines = [fields.FAKE] if any(summary.fake for summary in summaries) else []
    if finished < planned:
        lines.append(f"Unfinished: {finished} of {planned} runs are complete.")
    baselines = {home / job.folder: home / job.baseline for job in jobs if job.baseline}
    lines += log_findings(connection, parent.info.run_id, runs, baselines)
    lines.append("; ".join(f"{key}: {', '.join(each)}" for key, each in values.items()) + ".")
    connection.describe(parent, fields.markdown(lines))
    connection.update(parent, tags={FOLDER_TAG: str(home)} if plan else {})
    ends = [trial.started + trial.seconds for run in runs for trial in run.trials()]
    status = "FINISHED" if finished == planned else "KILLED"
    connection.set_status(parent, status, max([info.created, *ends]))
