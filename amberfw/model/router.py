"""Loading and unloading a model through a running llama-server in router mode."""

import contextlib
import time

from amberfw.config.model import ModelConfig
from amberfw.documents import Json
from amberfw.errors import AmberError, RigError, UsageError
from amberfw.model.inquiry import POLL_SECONDS, Inquiry, as_object
from amberfw.model.preflight import choose

UNLOAD_SECONDS = 60
READY = ("loaded", "sleeping")


class RoutedModel:
    """Finds the model when it is made, so that a mistake does not wait for the GPU."""

    def __init__(self, model: ModelConfig) -> None:
        with contextlib.closing(Inquiry(model)) as inquiry:
            listing = inquiry.listing()
        if listing is None or not all(as_object(one.entry.get("status")) for one in listing):
            raise UsageError(
                f"The server at {inquiry.address} is not a router. Start llama-server with "
                "--models-dir FOLDER and no model, or set model.server.mode=external."
            )
        self.model = model.model_copy(update={"name": choose(model, listing).id})

    def start(self) -> None:
        if self._status().get("value") == "unloaded":
            self._order("load")
        status = self._await((*READY, "unloaded"), self.model.server.load_seconds)
        if status.get("value") not in READY:
            said = {key: status[key] for key in ("value", "failed", "exit_code") if key in status}
            raise RigError(
                f"The router could not load '{self.model.name}' (it says {said}). Its own log has "
                "the cause; for a slow model, raise model.server.load_seconds."
            )

    def alive(self) -> bool:
        try:
            return self._status().get("value") in READY
        except AmberError:
            return False

    def restart(self) -> None:
        self.stop()
        self.start()

    def stop(self) -> None:
        """Returns once the memory is free. A router that has gone holds none."""
        with contextlib.suppress(AmberError):
            if self._status().get("value") != "unloaded":
                self._order("unload")
                self._await(("unloaded",), UNLOAD_SECONDS)

    def _order(self, action: str) -> None:
        with contextlib.closing(Inquiry(self.model)) as inquiry:
            url = f"{inquiry.root}/models/{action}"
            response = inquiry.ask("POST", url, json={"model": self.model.name})
        if not response.is_success:
            words = inquiry.words(response)
            raise RigError(f"The router refused to {action} '{self.model.name}' ({words}).")

    def _status(self) -> Json:
        with contextlib.closing(Inquiry(self.model)) as inquiry:
            entries = {one.id: one.entry for one in inquiry.listing() or []}
        return as_object(entries.get(self.model.name, {}).get("status"))

    def _await(self, values: tuple[str, ...], seconds: float) -> Json:
        give_up = time.monotonic() + seconds
        while (status := self._status()).get("value") not in values and time.monotonic() < give_up:
            time.sleep(POLL_SECONDS)
        return status
