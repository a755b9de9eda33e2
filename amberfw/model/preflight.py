"""Before any trial: is the server there, and is the model that answers the one that was meant?"""

from contextlib import closing
from dataclasses import replace

import httpx

from amberfw.config.model import ModelConfig
from amberfw.documents import Json
from amberfw.errors import AmberError, UsageError, suggest
from amberfw.model import naming
from amberfw.model.http import api_key, base_url, is_loopback
from amberfw.model.inquiry import Inquiry, Listed, Unreachable, as_object, document, wants_key
from amberfw.results.records import ServedModel
from amberfw.text import one_line

NAMES_SHOWN = 8


def inspect_server(model: ModelConfig, *, needs_tools: bool = True) -> ServedModel:
    """What the server says of the model. Requests must use the `id` that this returns."""
    with closing(Inquiry(model)) as inquiry:
        listing = inquiry.listing()
        answer = None if model.fake else inquiry.try_asking("GET", f"{inquiry.root}/props")
        props = document(answer)
        # llama.cpp and some hosted services list their models to anyone, and guard only chat.
        may_be_guarded = api_key(model) or not is_loopback(httpx.URL(inquiry.address).host)
        if not (model.fake or props) and (listing is None or wants_key(answer) or may_be_guarded):
            _check_chat(inquiry, has_listing=listing is not None)
        if path := _text(props.get("model_path")):
            listing = listing or [Listed(naming.file_name(path), [], {})]
            listing = [replace(one, names=[*one.names, path]) for one in listing]
        listed = _unlisted(model) if listing is None else choose(model, listing)
        if props.get("role") == "router":
            asked = {"model": listed.id, "autoload": "false"}
            props = document(inquiry.try_asking("GET", f"{inquiry.root}/props", params=asked))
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
    wanted = model.file or model.name
    exact = [one for one in listing if one.id == wanted or not wanted]
    found = exact or [one for one in listing if naming.is_meant(model, one.names)]
    if len(found) == 1:
        return found[0]
    server = f"The server at {base_url(model)}"
    if not listing:
        raise UsageError(f"{server} has no model. Load one, then run again.")
    ids = [one_line(one.id) for one in found or listing]
    shown = ", ".join(f"'{id}'" for id in ids[:NAMES_SHOWN]) + ", ..." * (len(ids) > NAMES_SHOWN)
    if found:
        raise UsageError(
            f"{server} has several models that fit model={model.label}: {shown}. "
            "Choose one with model.name=NAME."
        )
    if model.file:
        fix = "Load that file, or leave model.file out."
    elif len(ids) == 1:
        fix = f"Load that model or, if this is the one that you mean, set model.name={ids[0]}"
    else:
        nearest = suggest(wanted, ids)
        fix = "Load that model, or set model.name to one of these."
        fix += f" {nearest}" * nearest.startswith("Did you mean")
    raise UsageError(f"{server} does not have the model '{wanted}': it serves {shown}. {fix}")


def _check_chat(inquiry: Inquiry, *, has_listing: bool) -> None:
    """A request with no messages is refused at no cost, and how it is refused tells enough."""
    request = {"model": inquiry.model.name, "messages": [], "max_tokens": 1}
    try:
        response = inquiry.ask("POST", "chat/completions", json=request)
    except Unreachable:
        return  # it answered a moment ago; a small server may trip on an empty conversation
    if has_listing:
        return
    if response.status_code in (502, 503, 504):
        raise AmberError(
            f"The model server behind {inquiry.address} does not answer "
            f"({inquiry.words(response)}). Start it, or check model.base_url."
        )
    web_page = response.is_success and "html" in response.headers.get("Content-Type", "")
    if response.status_code in (404, 405, 501) or response.is_redirect or web_page:
        raise UsageError(
            f"The server at {inquiry.address} has no chat endpoint, or no such model "
            f"({inquiry.words(response)}). Check model.base_url and model.name."
        )


def _unlisted(model: ModelConfig) -> Listed:
    if not model.name:
        raise UsageError(
            f"The server at {base_url(model)} does not list its models. Set model.name=NAME."
        )
    return Listed(model.name, [model.name], {})


def _describe(listed: Listed, props: Json) -> ServedModel:
    files = [name for name in listed.names if name.lower().endswith(".gguf")]
    path = _text(props.get("model_path")) or (files[-1] if files else None)
    sizes = [
        as_object(props.get("default_generation_settings")).get("n_ctx"),  # of one slot
        as_object(listed.entry.get("meta")).get("n_ctx"),
        listed.entry.get("max_model_len"),  # vLLM
        listed.entry.get("context_length"),
    ]
    supports_tools = as_object(props.get("chat_template_caps")).get("supports_tools")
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
    asked = {"model": served.id}
    shown = document(inquiry.try_asking("POST", f"{inquiry.root}/api/show", json=asked))
    abilities = shown.get("capabilities")
    level = _text(as_object(shown.get("details")).get("quantization_level"))
    supports_tools = "tools" in abilities if isinstance(abilities, list) else None
    facts = {"quantisation": level or served.quantisation, "supports_tools": supports_tools}
    return served.model_copy(update=facts)


def _text(value: object) -> str | None:
    return value if isinstance(value, str) and value not in ("", "none") else None


def _positive(value: object) -> int | None:
    return value if type(value) is int and value > 0 else None
