"""Having a model served for the length of a `with` block, whoever runs the server."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Protocol

from amberfw.config.model import DEFAULT_BASE_URL, ModelConfig
from amberfw.errors import AmberError, RigError, UsageError
from amberfw.model.gpu_lock import gpu_lock
from amberfw.model.inquiry import POLL_SECONDS, Inquiry
from amberfw.model.llama_server import StartedServer
from amberfw.model.naming import active_preset
from amberfw.model.preflight import inspect_server
from amberfw.model.router import RoutedModel
from amberfw.resources import ROOT

RETURN_SECONDS = 5.0


class Serving(Protocol):
    model: ModelConfig  # with the address that answers, which a restart keeps

    def alive(self) -> bool: ...

    def restart(self) -> None:
        """Have the same model answer again, or raise RigError."""


class ExternalServer:
    """Someone else's: it is never started or stopped, only waited for."""

    def __init__(self, model: ModelConfig) -> None:
        self.model = model

    def alive(self) -> bool:
        with contextlib.closing(Inquiry(self.model)) as inquiry:
            response = inquiry.try_asking("GET", "models")
        return response is not None and response.status_code not in (502, 503, 504)

    def restart(self) -> None:
        give_up = time.monotonic() + RETURN_SECONDS
        while not self.alive() and time.monotonic() < give_up:
            time.sleep(POLL_SECONDS)
        try:
            inspect_server(self.model, needs_tools=False)  # it may be back with another model
        except AmberError as error:
            raise RigError(str(error)) from None


def _to_stderr(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


@contextlib.contextmanager
def serve(model: ModelConfig, say: Callable[[str], None] = _to_stderr) -> Iterator[Serving]:
    """Waits for this machine's GPU and loads the model, if that is ours to do; frees both after."""
    server: StartedServer | RoutedModel
    if model.server.mode == "router":
        server = RoutedModel(model)
    elif file := file_to_start(model):
        server = StartedServer(model, file)
    else:
        yield ExternalServer(model)
        return
    lock = model.server.lock
    with gpu_lock(lock, say) if lock else contextlib.nullcontext():
        try:
            server.start()
            yield server
        finally:
            server.stop()


def file_to_start(model: ModelConfig) -> Path | None:
    """The GGUF file that `serve` would start llama-server on, if any."""
    mode, preset = model.server.mode, active_preset(model)
    if model.fake or not (mode == "start" or (mode, model.base_url) == ("auto", DEFAULT_BASE_URL)):
        return None
    if model.file:
        return Path(model.file)
    if preset and preset.file and (ROOT / preset.file).is_file():
        return ROOT / preset.file
    if mode == "start":
        raise UsageError("model.server.mode=start needs a file. Add model.file=PATH.gguf.")
    return None
