"""MLflow's UI, served from this process so that nothing is left when it ends."""

import errno
import logging
import os
import socket
import warnings
from collections.abc import Callable
from urllib.parse import urlencode

from amberfw.errors import AmberError, UsageError
from amberfw.tracking.connection import Connection
from amberfw.tracking.store import Store

_COLUMNS = [
    *(f"metrics.`{name}`" for name in ("score", "passed", "invalid", "wasted", "tokens")),
    *(f"params.`{name}`" for name in ("model", "harness", "kit", "suite")),
]


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise AmberError(
                f"Port {port} is in use, perhaps by another MLflow. "
                "Choose another with --port N, or any free one with --port 0."
            ) from error
        raise UsageError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error


def runs_page(experiment: str) -> str:
    """The path of the table of runs, with the columns that matter."""
    view = urlencode({"searchFilter": "", "selectedColumns": ",".join(_COLUMNS)})
    return f"/#/experiments/{experiment}/runs?{view}"


def serve(store: Store, listener: socket.socket, ready: Callable[[str], None]) -> None:
    """Until Ctrl-C. `ready` is given the address of the table of runs."""
    logging.disable(logging.CRITICAL)
    warnings.simplefilter("ignore")
    # What `mlflow server` passes to its workers.
    os.environ["_MLFLOW_SERVER_FILE_STORE"] = store.uri
    os.environ["_MLFLOW_SERVER_REGISTRY_STORE"] = store.uri
    os.environ["_MLFLOW_SERVER_ARTIFACT_ROOT"] = store.artifacts.as_uri()
    os.environ["MLFLOW_SERVER_ENABLE_JOB_EXECUTION"] = "false"
    try:
        page = runs_page(Connection(store).experiment)
    except AmberError:
        raise
    except Exception as error:
        raise AmberError(f"Cannot open the MLflow store. {store.explain(error)}") from error
    import uvicorn
    from mlflow.server.fastapi_app import app

    host, port = listener.getsockname()[:2]
    ready(f"http://{f'[{host}]' if ':' in host else host}:{port}{page}")
    config = uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=2)
    uvicorn.Server(config).run([listener])
