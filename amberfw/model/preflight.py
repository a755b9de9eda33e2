"""Before any trial: is the server there, and is the model that answers the one that was meant?"""

import time
from dataclasses import dataclass
from typing import Any

import httpx

from amberfw.config.model import DEFAULT_KEY_ENV, ModelConfig
from amberfw.errors import AmberError, UsageError, suggest
from amberfw.model import naming
from amberfw.model.chat import Json
from amberfw.model.failures import Kind, classify
from amberfw.model.http import api_key, base_url, open_client, redact, root_url
from amberfw.results.records import ServedModel
from amberfw.text import one_line

TIMEOUT_SECONDS = 8.0


@dataclass(frozen=True)
class Listed:
    """An entry of /v1/models."""

    id: str
    names: list[str]  # the id, aliases, and the file where the server tells it
    entry: Json


class Inquiry:
    """Questions to one server, whose failures come with a cause and a fix."""

    def __init__(self, model: ModelConfig, http: httpx.Client) -> None:
        self.model, self.http = model, http
        self.address, self.root = base_url(model), root_url(model)

    def ask(self, method: str, url: str, **options: Any) -> httpx.Response:
        """The response, once the server is not loading; an error if it is down or wants a key."""
        give_up = time.monotonic() + self.model.server.load_seconds
        while True:
            try:
                response = self.http.request(method, url, **options)
            except httpx.RequestError as error:
                raise AmberError(self._unreachable(error)) from None
            if response.status_code in (401, 403):
                raise UsageError(self._key_refused(response))
            loading = response.is_error and classify(response.status_code, response.text)
            if not (loading and loading.kind is Kind.LOADING):
                return response
            if time.monotonic() > give_up:
                raise AmberError(
                    f"The server at {self.address} is still loading its model. "
                    "Wait for it, or raise model.server.load_seconds."
                )
            time.sleep(0.5)

    def optional(self, method: str, url: str, **options: Any) -> Json:
        """What an endpoint that only some servers have says, or nothing."""
        try:
            return document(self.http.request(method, url, **options))
        except httpx.RequestError:
            return {}

    def listing(self) -> list[Listed] | None:
        """None where the server has no list of models."""
        answer = document(self.ask("GET", "models"))
        if answer.get("object") != "list" and not isinstance(answer.get("data"), list):
            return None
        entries = [e for e in answer.get("data") or [] if isinstance(e, dict) and e.get("id")]
        return [Listed(str(entry["id"]), _names(entry), entry) for entry in entries]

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


def inspect_server(model: ModelConfig, *, needs_tools: bool = True) -> ServedModel:
    """What the server says of the model. Requests must use the `id` that this returns."""
    with open_client(model, TIMEOUT_SECONDS) as http:
        inquiry = Inquiry(model, http)
        listing = inquiry.listing()
        props = {} if model.fake else inquiry.optional("GET", f"{inquiry.root}/props")
        if listing and len(listing) == 1 and (path := _text(props.get("model_path"))):
            listing = [Listed(listing[0].id, [*listing[0].names, path], listing[0].entry)]
        # Some servers, llama.cpp among them, list their models to anyone and guard only chat.
        if not model.fake and not props:
            _check_chat(inquiry, listed=listing is not None)
        listed = choose(model, listing) if listing is not None else _unlisted(model)
        if props.get("role") == "router":
            asked = {"model": listed.id, "autoload": "false"}
            props = inquiry.optional("GET", f"{inquiry.root}/props", params=asked)
        served = _describe(listed, props)
        if listed.entry.get("owned_by") == "library":
            served = _ask_ollama(inquiry, served)
    if needs_tools and served.supports_tools is False:
        raise UsageError(
            f"The chat template of '{one_line(listed.id)}' has no place for tools, so the model "
            "would never see them. Start llama-server with --jinja and a --chat-template-file "
            "that shows tools (model.server.chat_template, where amberfw starts it)."
        )
    return served


def choose(model: ModelConfig, listing: list[Listed]) -> Listed:
    """The one served model that the config means."""
    address, preset = base_url(model), naming.active_preset(model)
    if not listing:
        raise UsageError(f"The server at {address} has no model. Load one, then run again.")
    wanted = model.file or model.name
    found = (
        [one for one in listing if one.id == wanted or not wanted]
        or [one for one in listing if any(naming.is_named(wanted, n) for n in one.names)]
        or [one for one in listing if preset and naming.fits(preset, one.names)]
    )
    if len(found) == 1:
        return found[0]
    ids = [one_line(one.id) for one in found or listing]
    shown = ", ".join(f"'{id}'" for id in ids[:8]) + (", ..." if len(ids) > 8 else "")
    if found:
        raise UsageError(
            f"The server at {address} has several models that fit model={model.label}: {shown}. "
            "Choose one with model.name=NAME."
        )
    if len(ids) == 1 or preset:
        name = ids[0] if len(ids) == 1 else "NAME"
        fix = f"Load that model, or, if this is the one that you mean, set model.name='{name}'."
        fix = "Load that file, or leave model.file out." if model.file else fix
    else:
        fix = f"Set model.name to one of them. {suggest(wanted, ids) if len(ids) > 8 else ''}"
    raise UsageError(
        f"The server at {address} does not have the model '{wanted}': it serves {shown}. {fix}".strip()
    )


def document(response: httpx.Response) -> Json:
    try:
        return _object(response.json()) if response.is_success else {}
    except ValueError:
        return {}


def _check_chat(inquiry: Inquiry, *, listed: bool) -> None:
    """A request with no messages is refused at no cost, and how it is refused tells enough."""
    request = {"model": inquiry.model.name, "messages": [], "max_tokens": 1}
    try:
        response = inquiry.ask("POST", "chat/completions", json=request)
    except UsageError:
        raise
    except AmberError:
        return  # it answered a moment ago; a small server may trip on an empty conversation
    web_page = "html" in response.headers.get("Content-Type", "") and response.is_success
    if not listed and (response.status_code in (404, 405, 501, 502) or web_page):
        raise UsageError(
            f"The server at {inquiry.address} has no chat endpoint for '{inquiry.model.name}' "
            f"({inquiry.words(response)}). Check model.base_url and model.name."
        )


def _unlisted(model: ModelConfig) -> Listed:
    if not model.name:
        raise UsageError(
            f"The server at {base_url(model)} does not list its models. Set model.name=NAME."
        )
    return Listed(model.name, [model.name], {})


def _names(entry: Json) -> list[str]:
    aliases = entry.get("aliases")
    names = [entry["id"], *(aliases if isinstance(aliases, list) else []), entry.get("path")]
    command = _object(entry.get("status")).get("args")  # llama.cpp's router
    if isinstance(command, list):
        names += [b for a, b in zip(command, command[1:], strict=False) if a in ("-m", "--model")]
    return [str(name) for name in names if name]


def _describe(listed: Listed, props: Json) -> ServedModel:
    files = [name for name in listed.names if name.lower().endswith(".gguf")]
    path = _text(props.get("model_path")) or (files[-1] if files else None)
    sizes = [
        _object(props.get("default_generation_settings")).get("n_ctx"),  # of one slot
        _object(listed.entry.get("meta")).get("n_ctx"),
        listed.entry.get("max_model_len"),  # vLLM
        listed.entry.get("context_length"),
    ]
    supports_tools = _object(props.get("chat_template_caps")).get("supports_tools")
    return ServedModel(
        id=listed.id,
        file=path and naming.file_name(path),
        quantisation=naming.quantisation(path or "") or naming.quantisation(listed.id),
        context_size=next(filter(None, map(_positive, sizes)), None),
        build=_text(props.get("build_info")),
        supports_tools=supports_tools if isinstance(supports_tools, bool) else None,
        slots=_positive(props.get("total_slots")),
    )


def _ask_ollama(inquiry: Inquiry, served: ServedModel) -> ServedModel:
    shown = inquiry.optional("POST", f"{inquiry.root}/api/show", json={"model": served.id})
    abilities = shown.get("capabilities")
    level = _text(_object(shown.get("details")).get("quantization_level"))
    supports_tools = "tools" in abilities if isinstance(abilities, list) else None
    facts = {"quantisation": level or served.quantisation, "supports_tools": supports_tools}
    return served.model_copy(update=facts)


def _object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def _text(value: object) -> str | None:
    return value if isinstance(value, str) and value not in ("", "none") else None


def _positive(value: object) -> int | None:
    return value if type(value) is int and value > 0 else None
