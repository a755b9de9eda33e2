"""An open store, with amberfw's experiment in it."""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import psutil

from amberfw.config.base import digest
from amberfw.tracking.store import Store, set_environment, sqlite_uri

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Run
    from mlflow.store.entities import PagedList

T = TypeVar("T")

FOLDER_TAG = "amberfw.folder"
ID_TAG = "amberfw.run_id"
SWEEP_TAG = "amberfw.sweep_id"
_LOGGED_TAG = "mlflow.amberfw.logged"  # the UI hides tags with MLflow's own prefix
_NOTE_TAG, _OUR_NOTE_TAG = "mlflow.note.content", "mlflow.amberfw.note"
# Of the UI's two layouts, this one opens on the table of runs.
_EXPERIMENT_TAGS = {"mlflow.experimentKind": "custom_model_development"}


class Connection:
    def __init__(self, store: Store) -> None:
        store.check()
        set_environment()
        if store.database and not store.database.exists():
            _create_database(store.database)
        self.store = store
        self.client = _client(store.uri)
        self.traces: dict[str, set[str]] = {}  # by MLflow's id of a run: those that it has

    @cached_property
    def experiment(self) -> str:
        """Its id. It is made if need be, and restored if it was deleted."""
        from mlflow.exceptions import MlflowException

        name, store = self.store.experiment, self.store
        found = self.client.get_experiment_by_name(name)
        if found is None:
            where = None if store.is_server else store.artifacts.as_uri()
            try:
                return self.client.create_experiment(name, where, _EXPERIMENT_TAGS)
            except MlflowException:  # another job may have been quicker
                if (found := self.client.get_experiment_by_name(name)) is None:
                    raise
        if found.lifecycle_stage != "active":
            self.client.restore_experiment(found.experiment_id)
        return str(found.experiment_id)

    def tagged(self, tag: str, value: str) -> list["Run"]:
        query = f"tags.`{tag}` = '{value}'"
        return list(pages(self.client.search_runs, [self.experiment], query))

    def one_run(self, tag: str, value: str, name: str, started: float) -> "Run":
        """The run with this tag, made if need be.

        Jobs on several machines share no lock. If two make it at once, both keep the earlier.
        """
        found = self.tagged(tag, value)
        if not found:
            tags = {tag: value, _LOGGED_TAG: str(time.time_ns()), "mlflow.source.name": "amberfw"}
            self.client.create_run(self.experiment, milliseconds(started), tags, name)
            found = self.tagged(tag, value)
        first, *others = sorted(
            found, key=lambda run: (run.data.tags.get(_LOGGED_TAG, ""), run.info.run_id)
        )
        for other in others:
            self.client.delete_run(other.info.run_id)
        return first

    def update(
        self,
        run: "Run",
        *,
        tags: Mapping[str, str],
        params: Mapping[str, str] = {},
        metrics: Mapping[str, float] = {},
        step: int = 0,
    ) -> None:
        """Log what has changed, and only that."""
        from mlflow.entities import Metric, Param, RunTag

        held, now = run.data, milliseconds(time.time())
        changed = {key: value for key, value in metrics.items() if held.metrics.get(key) != value}
        self.client.log_batch(
            run.info.run_id,
            [Metric(key, value, now, step) for key, value in changed.items()],
            [Param(key, value) for key, value in params.items() if key not in held.params],
            [RunTag(key, value) for key, value in tags.items() if held.tags.get(key) != value],
            synchronous=True,
        )

    def describe(self, run: "Run", text: str) -> None:
        """Set the run's description, unless the user has edited it in the UI."""
        held = run.data.tags.get(_NOTE_TAG)
        if held is None or digest(held) == run.data.tags.get(_OUR_NOTE_TAG):
            self.update(run, tags={_NOTE_TAG: text, _OUR_NOTE_TAG: digest(text)})

    def set_status(self, run: "Run", status: str, ended: float) -> None:
        if status != "RUNNING":
            self.client.set_terminated(run.info.run_id, status, milliseconds(ended))
        elif run.info.status != status:
            self.client.update_run(run.info.run_id, status)


def pages(search: Callable[..., "PagedList[T]"], *arguments: Any, **options: Any) -> Iterator[T]:
    token = None
    while True:
        page = search(*arguments, **options, page_token=token)
        yield from page
        if not (token := page.token):
            return


def milliseconds(seconds: float) -> int:
    return round(1000 * seconds)


def _client(uri: str) -> "MlflowClient":
    from mlflow import MlflowClient

    return MlflowClient(uri)


def _create_database(database: Path) -> None:
    """Built aside and moved in, so that neither a kill nor a second process meets half a schema."""
    from filelock import FileLock

    database.parent.mkdir(parents=True, exist_ok=True)
    for old in database.parent.glob(".mlflow-draft-*"):
        with suppress(ValueError):
            if not psutil.pid_exists(int(old.name.split("-")[2])):
                old.unlink(missing_ok=True)
    draft = database.with_name(f".mlflow-draft-{os.getpid()}")
    try:
        _client(sqlite_uri(draft)).search_experiments()
        with FileLock(database.with_name(".mlflow.lock")):
            if not database.exists():
                draft.replace(database)
    finally:
        draft.unlink(missing_ok=True)
