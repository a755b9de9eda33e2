"""A trajectory as a tree of spans. Nothing here imports mlflow."""

from dataclasses import dataclass, field
from typing import Any

from amberfw.results.records import SUB_SCORES, TrialRecord
from amberfw.text import clip
from amberfw.trajectory.events import (
    MAIN_AGENT,
    Compaction,
    Event,
    Fault,
    Hook,
    Message,
    Note,
    Reply,
    Retry,
    ToolCall,
    ToolResult,
)
from amberfw.trajectory.log import Trajectory

LONGEST_TEXT = 20_000  # the trajectory, which is an artifact, has the rest
_ROLES = {"system": "system", "user": "user", "harness": "user", "kit": "user"}


@dataclass
class Span:
    name: str
    kind: str  # MLflow's type of span
    start: float  # seconds since the trial began
    end: float
    inputs: Any = None
    outputs: Any = None
    error: str | None = None
    attributes: dict[str, Any] = field(default_factory=dict)
    parent: int | None = None  # its place in the list


def spans_of(record: TrialRecord, trajectory: Trajectory) -> list[Span]:
    """The trial's own span first, then one for each model call, tool call, hook and mishap."""
    results = {result.id: result for result in trajectory.of(ToolResult)}
    spans = [_root(record, trajectory)]
    unsent: dict[str, list[dict[str, str]]] = {}  # by agent: what its next request adds
    replies: dict[str, Span] = {}
    parents, delegation = {MAIN_AGENT: 0}, 0
    for event in trajectory.events:
        parent = parents.setdefault(event.agent, delegation)
        if isinstance(event, Message | ToolResult):
            unsent.setdefault(event.agent, []).append(_message(event))
            continue
        if isinstance(event, Reply):
            span = replies[event.agent] = _model_call(event, unsent.pop(event.agent, []))
        elif isinstance(event, ToolCall):
            span = _tool_call(event, results.get(event.id), spans[0].end)
            delegation = len(spans) if event.kind == "delegate" else delegation
            if reply := replies.get(event.agent):
                reply.outputs.setdefault("calls", []).append({span.name: span.inputs})
        elif not (span := _incident(event)):  # type: ignore[assignment]
            continue
        span.parent = parent
        spans.append(span)
    return spans


def usage(prompt: int | None, completion: int | None) -> dict[str, int] | None:
    if prompt is None or completion is None:
        return None
    total = prompt + completion
    return {"input_tokens": prompt, "output_tokens": completion, "total_tokens": total}


def _root(record: TrialRecord, trajectory: Trajectory) -> Span:
    messages = trajectory.of(Message)
    asked = [each.text for each in messages if each.source == "user" and each.agent == MAIN_AGENT]
    shown = {"score", *SUB_SCORES, "passed", "checks", "failure", "invalid_reason"}
    return Span(
        record.scenario,
        "AGENT",
        0.0,
        max((event.at for event in trajectory.events), default=record.seconds),
        inputs={"task": _text("\n\n".join(asked))},
        outputs={
            "answer": _text("\n\n".join(trajectory.answers)),
            **record.model_dump(include=shown, exclude_none=True),
            "stop": trajectory.stop.reason,
        },
        error=None if record.passed else record.invalid_reason or record.failure or "It failed.",
    )


def _message(event: Message | ToolResult) -> dict[str, str]:
    if isinstance(event, ToolResult):
        return {"role": "tool", "content": _text(event.output)}
    return {"role": _ROLES[event.source], "content": _text(event.text)}


def _model_call(reply: Reply, messages: list[dict[str, str]]) -> Span:
    said = {"reasoning": reply.reasoning, "text": reply.text, "finish": reply.finish_reason}
    tokens = usage(reply.prompt_tokens, reply.completion_tokens)
    return Span(
        "model",
        "LLM",
        max(reply.at - reply.seconds, 0),
        reply.at,
        inputs={"messages": messages},
        outputs={key: _text(value) for key, value in said.items() if value},
        attributes={"mlflow.chat.tokenUsage": tokens} if tokens else {},
    )


def _tool_call(call: ToolCall, result: ToolResult | None, last: float) -> Span:
    arguments = {k: _text(v) if isinstance(v, str) else v for k, v in call.arguments.items()}
    span = Span(call.name or "unnamed", "TOOL", call.at, result.at if result else last, arguments)
    if result:
        span.outputs = {"output": _text(result.output)}
        span.outputs |= result.model_dump(include={"status", "exit_code"}, exclude_none=True)
    if not result or result.status != "ok":
        span.error = result.status if result else "The trial ended before it answered."
    return span


def _incident(event: Event) -> Span | None:
    if not isinstance(event, Hook | Retry | Fault | Compaction | Note):
        return None
    details = event.model_dump(exclude={"at", "agent", "type"})
    if isinstance(event, Hook):
        start = max(event.at - event.seconds, 0)
        return Span(f"hook {event.event}", "GUARDRAIL", start, event.at, outputs=details)
    return Span(event.type, "UNKNOWN", event.at, event.at, outputs=details)


def _text(text: str) -> str:
    return clip(text, LONGEST_TEXT)
