"""One chat request and its response, with no retry."""

import time
from collections.abc import Mapping

import httpx

from amberfw.model.chat import Completion, EndlessReply
from amberfw.model.failures import Failure, Kind, classify
from amberfw.model.http import CONNECT_SECONDS
from amberfw.model.linger import Linger
from amberfw.model.reply import Reply

MAX_ERROR_BYTES = 2**16


class Exchanger:
    def __init__(self, http: httpx.Client, *, stall_seconds: float, drain: bool) -> None:
        self._http = http
        self._url = http.base_url.join("chat/completions")
        self._stall_seconds = stall_seconds
        self._drain = drain
        self._linger = Linger()
        self._longest_silence = 0.0  # that this server has broken with a reply

    def send(self, body: bytes, headers: Mapping[str, str], deadline: float) -> Completion:
        # A trial that has used up its own time must not end as "the server was silent", so the
        # server always gets twice as long as it has ever needed.
        fair = max(deadline - time.monotonic(), 2 * self._longest_silence, 1.0)
        patience = min(fair, self._stall_seconds)
        reply, sent = Reply(drain=self._drain), time.monotonic()
        try:
            with self._http.stream(
                "POST",
                self._url,
                content=body,
                headers={"Content-Type": "application/json", **headers},
                timeout=httpx.Timeout(patience, connect=CONNECT_SECONDS),
            ) as response:
                if not response.is_success:
                    raise _refusal(response)
                self._read(response, reply, sent, deadline, patience)
        except httpx.RequestError as error:
            # A break after the finish costs only the token counts, unless it cut a call short.
            whole = reply.finish_reason and not any(call.problem for call in reply.close().calls)
            if not (reply.done or whole):
                raise Failure(Kind.PASSING, _describe(error, patience)) from None
        return reply.close()

    def _read(
        self, response: httpx.Response, reply: Reply, heard: float, deadline: float, patience: float
    ) -> None:
        pieces = response.iter_bytes()
        for piece in pieces:
            written = reply.characters
            reply.feed(piece)
            now = time.monotonic()
            if reply.characters > written:
                self._longest_silence = max(self._longest_silence, now - heard)
                heard = now
                if now > deadline and not (reply.done or reply.finish_reason):
                    raise EndlessReply("the model was still writing when the time ran out")
            if reply.done:
                self._linger.read_to_the_end(response, pieces)
                return
            if now - heard > patience:  # keep-alive comments are no sign of work
                raise httpx.ReadTimeout("")


def _refusal(response: httpx.Response) -> Failure:
    body = b""
    for piece in response.iter_bytes():
        body += piece
        if len(body) > MAX_ERROR_BYTES:
            break
    retry_after = response.headers.get("Retry-After")
    return classify(response.status_code, body.decode(errors="replace"), retry_after)


def _describe(error: httpx.RequestError, patience: float) -> str:
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
        return f"it cannot be reached ({error})"
    if isinstance(error, httpx.TimeoutException):
        return f"it sent nothing for {patience:.0f} s"
    return f"the connection was dropped ({error})"
