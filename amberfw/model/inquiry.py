"""Questions to a server outside any trial, whose failures come with a cause and a fix."""

import time
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import httpx

from amberfw.config.model import DEFAULT_KEY_ENV, ModelConfig
from amberfw.documents import Json
from amberfw.errors import AmberError, UsageError
from amberfw.model.failures import Kind, classify
from amberfw.model.http import api_key, base_url, open_client, redact, root_url
from amberfw.text import one_line

TIMEOUT_SECONDS = 8.0
POLL_SECONDS = 0.1


class Unreachable(AmberError):
    """Nothing answers at the server's address."""


@dataclass(frozen=True)
class Listed:
    """An entry of /v1/models."""

    id: str
    names: list[str]  # the id, aliases, and the file where the server tells it
    entry: Json


class Inquiry:
    def __init__(self, model: ModelConfig) -> None:
        self.model = model
        self.address, self.root = base_url(model), root_url(model)
        self._http = open_client(model, TIMEOUT_SECONDS)

    def close(self) -> None:
        self._http.close()

    def ask(self, method: str, url: str, **options: Any) -> httpx.Response:
        """The response, once the server is not loading; an error if it is down or wants a key."""
        give_up = time.monotonic() + self.model.server.load_seconds
        while True:
            try:
                response = self._http.request(method, url, **options)
            except httpx.RequestError as error:
                raise Unreachable(self._unreachable(error)) from None
            if wants_key(response):
                raise UsageError(self._key_refused(response))
            if response.status_code != 503 or classify(503, response.text).kind is not Kind.LOADING:
                return response
            if time.monotonic() > give_up:
                raise AmberError(
                    f"The server at {self.address} is still loading its model. "
                    "Wait for it, or raise model.server.load_seconds."
                )
            time.sleep(POLL_SECONDS)

    def try_asking(self, method: str, url: str, **options: Any) -> httpx.Response | None:
        """For what only some servers have: whatever comes back, or None."""
        try:
            return self._http.request(method, url, **options)
        except httpx.RequestError:
            return None

    def listing(self) -> list[Listed] | None:
        """None where the server has no list of models."""
        answer = document(self.ask("GET", "models"))
        entries = answer.get("data")
        if not isinstance(entries, list):
            return [] if answer.get("object") == "list" else None
        return [Listed(str(e["id"]), _names(e), e) for e in entries if as_object(e).get("id")]

    def words(self, response: httpx.Response) -> str:
        failure = classify(response.status_code, response.text)
        return one_line(redact(failure.words, self.model), 300).rstrip(".")

    def _unreachable(self, error: httpx.RequestError) -> str:
        preset = self.model.preset
        fix = "Start it, or set model.base_url to where it runs"
        if preset and preset.setup:
            fix += f", or run `{preset.setup}` to set this model up"
        elif preset:
            fix += ", or give model.file=PATH.gguf to have llama-server started for you"
        cause = one_line(redact(str(error), self.model)) or type(error).__name__
        return f"The model server at {self.address} does not answer ({cause}). {fix}."

    def _key_refused(self, response: httpx.Response) -> str:
        variable = self.model.api_key_env
        start, words = f"The server at {self.address}", self.words(response)
        if api_key(self.model):
            return f"{start} refused the API key in {variable} ({words}). Export the right key."
        fix = variable or f"{DEFAULT_KEY_ENV} and set model.api_key_env={DEFAULT_KEY_ENV}"
        return f"{start} wants an API key ({words}). Export it in {fix}."


def wants_key(response: httpx.Response | None) -> bool:
    return response is not None and response.status_code in (401, 403)


def document(response: httpx.Response | None) -> Json:
    """The JSON object in a successful response; empty for anything else."""
    try:
        return as_object(response.json()) if response and response.is_success else {}
    except (ValueError, RecursionError):
        return {}


def as_object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def _names(entry: Json) -> list[str]:
    aliases = entry.get("aliases")
    names = [entry["id"], *(aliases if isinstance(aliases, list) else [])]
    command = as_object(entry.get("status")).get("args")  # llama.cpp's router
    if isinstance(command, list):
        names += [value for option, value in pairwise(command) if option in ("-m", "--model")]
    return [str(name) for name in names if name]
