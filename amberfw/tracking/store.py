"""Where MLflow keeps its data. Nothing here imports mlflow."""

import os
import re
import sqlite3
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from amberfw.errors import AmberError, UsageError
from amberfw.text import one_line

DATABASE = Path("outputs/mlflow.db")
SQLITE = "sqlite:///"
_USER = re.compile(r"(?<=://)(.*)@", re.DOTALL)

# MLflow reads some of these as it is imported.
_FORCED = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",  # or logging a span may download a price list
    "MLFLOW_DISABLE_AGENT_HINT": "true",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_LOGGING_LEVEL": "CRITICAL",
}
_DEFAULTS = {"MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1", "MLFLOW_HTTP_REQUEST_TIMEOUT": "60"}


@dataclass(frozen=True)
class Store:
    uri: str = field(repr=False)  # may hold a password: show `str(store)`
    experiment: str = "amberfw"

    @classmethod
    def current(cls) -> "Store":
        uri = os.environ.get("MLFLOW_TRACKING_URI", "").strip() or sqlite_uri(DATABASE)
        return cls(uri, os.environ.get("MLFLOW_EXPERIMENT_NAME") or cls.experiment)

    @property
    def database(self) -> Path | None:
        """The SQLite file, if the store is one."""
        if not self.uri.startswith(SQLITE):
            return None
        return Path(self.uri.removeprefix(SQLITE).partition("?")[0]).absolute()

    @property
    def is_server(self) -> bool:
        return self.uri.startswith(("http://", "https://"))

    @property
    def artifacts(self) -> Path:
        """Where artifacts go, unless a server decides that."""
        return (self.database or DATABASE.absolute()).with_name("mlartifacts")

    def __str__(self) -> str:
        return str(self.database or _USER.sub("", self.uri).partition("?")[0])

    def check(self) -> None:
        """Refuse at once what MLflow would refuse only after minutes of retries."""
        if not re.match(r"(?!file:|sqlite:(//|///:memory:)$)[\w+]+://|databricks$", self.uri):
            raise UsageError(
                f"MLFLOW_TRACKING_URI is {self}, which is neither a database nor a server. "
                "Unset it, or write it as sqlite:///PATH or http://HOST:PORT."
            )
        if self.database and self.database.exists():
            try:
                with closing(sqlite3.connect(self.database)) as database:
                    database.execute("SELECT count(*) FROM sqlite_master")
            except sqlite3.Error as error:
                fix = "" if "locked" in str(error) else " Move it aside to start a new store."
                raise AmberError(f"Cannot read {self}: {error}.{fix}") from error

    def explain(self, error: BaseException) -> str:
        """A failure in one line, without the credentials that MLflow's messages repeat."""
        if isinstance(error, AmberError):
            return str(error)
        causes = [error]
        while (cause := causes[-1].__cause__ or causes[-1].__context__) and cause not in causes:
            causes.append(cause)
        reasons = [each.strerror for each in causes if isinstance(each, OSError) and each.strerror]
        text = reasons[-1] if reasons else str(error) or type(error).__name__
        for secret in self._secrets():
            text = text.replace(secret, "***")
        return f"{self}: {one_line(text, 300).rstrip('.')}."

    def _secrets(self) -> list[str]:
        user = match[1] if (match := _USER.search(self.uri)) else ""
        query = _USER.sub("", self.uri).partition("?")[2]
        words = {user, user.partition(":")[2], query, *re.findall("=([^&]+)", query)}
        words |= {os.environ.get(f"MLFLOW_TRACKING_{name}", "") for name in ("TOKEN", "PASSWORD")}
        return sorted((words | set(map(unquote, words))) - {""}, key=len, reverse=True)


def sqlite_uri(path: Path) -> str:
    """SQLAlchemy gives `?` and `%` a meaning: a relative path leaves such folders' names out."""
    whole = str(path.absolute())
    return SQLITE + (os.path.relpath(whole) if re.search("[?%]", whole) else whole)


def set_environment() -> None:
    """Call before importing mlflow: it is to be quiet, call nobody, and fail quickly."""
    os.environ.update(_DEFAULTS | dict(os.environ) | _FORCED)
