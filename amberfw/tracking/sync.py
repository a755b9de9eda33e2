"""Bringing MLflow up to date with a run folder. Doing it again changes nothing."""

import json
import math
from pathlib import Path

from amberfw.results.folder import CONFIG, CONTROLS, SUMMARY, TRIALS, RunFolder
from amberfw.results.totals import summarise
from amberfw.text import one_line
from amberfw.tracking import fields
from amberfw.tracking.connection import FOLDER_TAG, ID_TAG, Connection
from amberfw.tracking.sweeps import sweep_run

TABLE = "scenarios.json"


def sync_run(connection: Connection, path: Path, *, running: bool = False) -> str:
    """Returns MLflow's id of the run. `running` says that more trials are on their way."""
    from amberfw.tracking.traces import sync_traces

    folder, client = RunFolder(path), connection.client
    info, trials = folder.info(), folder.trials()
    summary = summarise(info, trials, folder.trials(CONTROLS))
    tags = {
        FOLDER_TAG: str(path.resolve()),
        **fields.digests(summary),
        "mlflow.loggedArtifacts": json.dumps([{"path": TABLE, "type": "table"}]),
    }
    if info.sweep:
        parent = sweep_run(connection, info)
        tags["mlflow.parentRunId"] = parent.info.run_id
        if running:
            connection.set_status(parent, "RUNNING", 0)
    run = connection.one_run(ID_TAG, info.id, one_line(info.name, 200), info.created)
    id: str = run.info.run_id
    metrics = fields.metrics(summary, running=running)
    # A metric cannot be deleted, so one that a resume has made unknown becomes NaN.
    for key in () if running else {*fields.SPENDING, "tokens"} - metrics.keys():
        if not math.isnan(run.data.metrics.get(key, math.nan)):
            metrics[key] = math.nan
    params = fields.params(summary)
    connection.update(run, tags=tags, params=params, metrics=metrics, step=len(trials))
    connection.describe(run, fields.description(summary))
    client.log_dict(id, fields.scenario_table(trials), TABLE)
    client.log_dict(id, summary.model_dump(mode="json"), SUMMARY)
    for name in (CONFIG, TRIALS, CONTROLS):
        if (path / name).is_file():
            client.log_artifact(id, str(path / name))
    sync_traces(connection, id, folder, summary, trials)
    ended = max([info.created, *(trial.started + trial.seconds for trial in trials)])
    status = "RUNNING" if running else "FINISHED" if summary.complete else "KILLED"
    connection.set_status(run, status, ended)
    return id
