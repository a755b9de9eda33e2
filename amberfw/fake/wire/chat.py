"""OpenAI's chat completions."""

import json
from collections.abc import Iterator

from amberfw.documents import Json
from amberfw.fake.speech import Heard, Said, tokens


def hear(request: Json) -> Heard:
    messages = request["messages"]
    spoke = max((i for i, m in enumerate(messages) if _is_speech(m)), default=-1)
    functions = [tool["function"] for tool in request.get("tools") or []]
    calls = {c.get("id"): c["function"] for m in messages for c in m.get("tool_calls") or []}
    results = [m for m in messages if m["role"] == "tool" and m.get("tool_call_id") in calls]
    return Heard(
        past=tuple((calls[m["tool_call_id"]]["arguments"], _text([m])) for m in results),
        instructions=_text([m for m in messages if m["role"] not in ("assistant", "tool")]),
        news=_text(messages[spoke + 1 :]),
        tools={function["name"]: function.get("parameters", {}) for function in functions},
        size=len(json.dumps([messages, functions])),
    )


def whole(said: Said, heard: Heard) -> Json:
    text, call = _parts(said, heard)
    message = {"role": "assistant", "content": text} | ({"tool_calls": [call]} if call else {})
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if call else "stop"}
    return _envelope("chat.completion", [choice]) | {"usage": _usage(said, heard)}


def stream(said: Said, heard: Heard) -> Iterator[str]:
    text, call = _parts(said, heard)
    body = call["function"]["arguments"] if call else text
    head, tail = body[: len(body) // 2], body[len(body) // 2 :]
    first: Json = {"content": head}
    second: Json = {"content": tail}
    if call:
        opening = call | {"index": 0, "function": call["function"] | {"arguments": head}}
        first = {"content": None, "tool_calls": [opening]}
        second = {"tool_calls": [{"index": 0, "function": {"arguments": tail}}]}
    ending = [_chunk(second), _chunk({}, "tool_calls" if call else "stop")]
    events = [
        _chunk({"role": "assistant"} | first),
        *(reversed(ending) if said.late else ending),
        _envelope("chat.completion.chunk", []) | {"usage": _usage(said, heard)},
    ]
    yield from (f"data: {json.dumps(event)}\n\n" for event in events)
    yield "data: [DONE]\n\n"


def _is_speech(message: Json) -> bool:
    """An empty reply was injected: the fake did not say it, and has not heard what came before."""
    return message["role"] == "assistant" and bool(
        message.get("content") or message.get("tool_calls")
    )


def _parts(said: Said, heard: Heard) -> tuple[str, Json | None]:
    if said.tool is None:
        return said.text, None
    if said.bare:
        return json.dumps({"name": said.tool, "arguments": said.arguments}), None
    function = {"name": said.tool, "arguments": json.dumps(said.arguments)}
    return said.text, {"id": f"call_{heard.size}", "type": "function", "function": function}


def _chunk(delta: Json, finish_reason: str | None = None) -> Json:
    choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
    return _envelope("chat.completion.chunk", [choice])


def _envelope(kind: str, choices: list[Json]) -> Json:
    return {
        "id": "chatcmpl-fake",
        "object": kind,
        "created": 0,
        "model": "fake",
        "choices": choices,
    }


def _usage(said: Said, heard: Heard) -> Json:
    read, written = tokens(heard.size), tokens(len(said.text + json.dumps(said.arguments)))
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}


def _text(messages: list[Json]) -> str:
    contents = [message.get("content") or "" for message in messages]
    return "\n".join(
        content if isinstance(content, str) else "\n".join(p.get("text", "") for p in content)
        for content in contents
    )
