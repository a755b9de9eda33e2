"""From an MLflow run's name or id to its run folder."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from amberfw.errors import AmberError, UsageError, suggest
from amberfw.tracking.connection import FOLDER_TAG, ID_TAG, Connection, pages
from amberfw.tracking.store import Store

if TYPE_CHECKING:
    from mlflow.entities import Run


def find_run_folder(name_or_id: str) -> Path:
    """Takes MLflow's id of a run, amberfw's id of it, or its name."""
    store = Store.current()
    if store.database and not store.database.is_file():  # opening it would create it
        raise UsageError(
            f"'{name_or_id}' is not a folder, and there is no MLflow store at {store} "
            "to look it up in. Give the path of a run folder."
        )
    runs = [run for run in _all_runs(store) if FOLDER_TAG in run.data.tags]
    found = [run for run in runs if name_or_id in (run.info.run_id, run.data.tags.get(ID_TAG))]
    found = found or [run for run in runs if run.info.run_name == name_or_id]
    folders = {run.data.tags[FOLDER_TAG] for run in found}
    if not folders:
        hint = suggest(name_or_id, {run.info.run_name for run in runs}) if runs else ""
        raise UsageError(f"'{name_or_id}' is neither a folder nor a run in MLflow. {hint}".strip())
    if len(folders) > 1:
        ids = ", ".join(f"{run.info.run_id} ({run.data.tags[FOLDER_TAG]})" for run in found)
        raise UsageError(f"{len(found)} runs in MLflow match '{name_or_id}'. Use an id: {ids}.")
    folder = Path(folders.pop())
    if not folder.is_dir():
        raise UsageError(f"'{name_or_id}' was at {folder}, which is gone. Give its folder's path.")
    return folder


def _all_runs(store: Store) -> list["Run"]:
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_TIMEOUT", "10")
    try:
        client = Connection(store).client
        experiments = [each.experiment_id for each in pages(client.search_experiments)]
        return list(pages(client.search_runs, experiments))
    except Exception as error:  # each store has its own
        raise AmberError(
            f"Cannot read the MLflow store. {store.explain(error)} "
            "Check MLFLOW_TRACKING_URI, or give the path of a run folder."
        ) from error
