"""A client for OpenAI-compatible chat, which retries what may pass and says whose fault it was."""

import json
import time
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace

from amberfw.config.model import ModelConfig
from amberfw.documents import Json
from amberfw.model.calls import malformed, whole
from amberfw.model.chat import Call, Completion, ContextOverflow, ServerError
from amberfw.model.exchange import Exchanger
from amberfw.model.failures import Failure, Kind
from amberfw.model.faults import FaultInjector
from amberfw.model.http import base_url, open_client, redact
from amberfw.model.recovery import recover_calls
from amberfw.text import one_line
from amberfw.trajectory.events import Blame

FIRST_WAIT_SECONDS = 0.25
LONGEST_WAIT_SECONDS = 8.0
EMPTY_REPLY = Completion(finish_reason="stop", prompt_tokens=0, completion_tokens=0)


class ChatClient:
    """One per run; trials may share it across threads. The two switches are harness v2's."""

    def __init__(
        self, model: ModelConfig, *, recover_text_calls: bool = True, drain_stream: bool = True
    ) -> None:
        self._model = model
        self._recover_bare_calls = recover_text_calls
        self._http = open_client(model)
        self._server = Exchanger(self._http, stall_seconds=model.stall_seconds, drain=drain_stream)

    def close(self) -> None:
        self._http.close()

    def complete(
        self,
        messages: list[Json],
        tools: list[Json],
        *,
        deadline: float,
        headers: Mapping[str, str] = {},
        faults: FaultInjector | None = None,
        on_retry: Callable[[Blame, str], None] = lambda blame, reason: None,
    ) -> Completion:
        """The next reply, or ServerError, ContextOverflow or EndlessReply.

        Nothing of a failed attempt is returned, so a retry cannot make a tool run twice.
        """
        request = self._request(messages, tools)
        failures, lost = Counter[Kind](), 0.0
        while True:
            started = time.monotonic()
            fault = faults.next() if faults else None
            if fault == "empty_reply":
                return EMPTY_REPLY
            if fault:
                on_retry("injected", fault.replace("_", " "))
                continue
            try:
                body = json.dumps(request).encode()
                completion = self._server.send(body, headers, deadline + lost)
                break
            except Failure as failure:
                kind, words = failure.kind, one_line(whole(redact(failure.words, self._model)), 400)
                failures[kind] += 1
                if kind is Kind.NO_ROOM_TO_REPLY and request.pop("max_tokens", None):
                    continue  # with no limit given, the server allows what room is left
                if kind in (Kind.OVERFLOW, Kind.NO_ROOM_TO_REPLY):
                    raise ContextOverflow(words) from None
                if kind is not Kind.UNPARSED_OUTPUT:
                    wait = self._wait(failure, words, failures[kind], deadline)
                    on_retry("server", words)
                    time.sleep(wait)
                    lost += time.monotonic() - started  # the model gets this time back
                elif calls := _quoted_calls(failure, tools):
                    completion = Completion(calls=calls)
                    break
                elif failures[kind] <= min(self._model.retries, 1) and time.monotonic() < deadline:
                    on_retry("model", words)
                else:
                    call = malformed("", f"the server could not parse it ({words})")
                    completion = Completion(calls=[call])
                    break
        completion = recover_calls(completion, tools, bare=self._recover_bare_calls)
        calls = _with_unique_ids(completion.calls, messages)
        return replace(completion, calls=calls, seconds=time.monotonic() - started)

    def _request(self, messages: list[Json], tools: list[Json]) -> Json:
        model = self._model
        request = {
            "model": model.name or None,
            "messages": messages,
            "tools": tools or None,
            "temperature": model.temperature,
            "max_tokens": model.max_tokens,
            "stream": True,
            "stream_options": {"include_usage": True},
            **model.extra_body,
        }
        if not request["stream"]:
            request["stream_options"] = None
        return {key: value for key, value in request.items() if value is not None}

    def _wait(self, failure: Failure, words: str, count: int, deadline: float) -> float:
        """The seconds to wait before asking again, or ServerError where that cannot help."""
        back_off = min(FIRST_WAIT_SECONDS * 2 ** min(count - 1, 10), LONGEST_WAIT_SECONDS)
        wait = back_off if failure.retry_after is None else failure.retry_after
        if failure.kind is Kind.LOADING:
            wait = max(wait, FIRST_WAIT_SECONDS)
        spent = failure.kind is Kind.PASSING and count > self._model.retries
        if failure.kind is Kind.REFUSED or spent or time.monotonic() + wait >= deadline:
            times = f" {count} times" if count > 1 else ""
            address = base_url(self._model)
            raise ServerError(f"The model server at {address} failed{times}: {words}") from None
        return wait


def _quoted_calls(failure: Failure, tools: list[Json]) -> list[Call]:
    """llama.cpp's parser rejects some well-formed calls, and quotes them in its error."""
    calls = recover_calls(Completion(text=failure.words), tools, bare=False).calls
    return [] if any(call.problem for call in calls) else calls


def _with_unique_ids(calls: list[Call], messages: list[Json]) -> list[Call]:
    """Servers send no id, or `call_0` on every turn, and a result must name exactly one call."""
    if not calls:
        return calls
    taken = {call.get("id") for message in messages for call in message.get("tool_calls") or []}
    unique = []
    for call in calls:
        id, number = call.id, len(taken)
        while not id or id in taken or not id.isprintable():
            number += 1
            id = f"call{number:05}"  # Mistral's templates insist on nine letters and digits
        taken.add(id)
        unique.append(replace(call, id=id))
    return unique
