"""What a chat request returns, and how it can fail."""

from dataclasses import dataclass, field

from amberfw.documents import Json
from amberfw.errors import RigError


@dataclass(frozen=True)
class Call:
    id: str
    name: str
    arguments: Json
    problem: str | None = None  # why it must not run, in words that the model can act on
    recovered: bool = False  # found in the reply's text


@dataclass(frozen=True)
class Completion:
    text: str = ""
    reasoning: str = ""
    calls: list[Call] = field(default_factory=list)
    finish_reason: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cached_tokens: int | None = None
    left_unread: bool = False  # more of it came after the stream was given up
    seconds: float = 0.0


class ServerError(RigError):
    """The server failed, and retrying did not help. That is never the model's fault."""


class ContextOverflow(Exception):
    """The request does not fit the model's window, so it must not be sent again unchanged."""


class EndlessReply(Exception):
    """The model was still writing at the size limit or the deadline."""
