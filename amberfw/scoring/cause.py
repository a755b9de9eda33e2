"""Whose fault a failed or invalid trial is, and why it failed."""

import re
from collections.abc import Iterator

from amberfw.results.records import Cause, CheckResult
from amberfw.trajectory.events import Answer, Fault, Reply, ToolResult
from amberfw.trajectory.log import Trajectory

INVALID_STOPS: dict[str, Cause] = {"server_error": "server", "rig_error": "rig"}

_CALL_IN_TEXT = re.compile(r'\{\s*"name"\s*:\s*"[\w.-]+"\s*,\s*"(?:arguments|parameters)"\s*:')
_CALL_MARKUP = re.compile(r"<\|?tool_call|<function=")


def why_failed(trajectory: Trajectory, results: list[CheckResult]) -> str:
    stop = trajectory.stop
    if stop.reason != "done":
        return f"{stop.reason.replace('_', ' ')}: {stop.detail}"
    broken = [result for result in results if result.required and not result.held]
    others = f" (and {len(broken) - 1} more)" if len(broken) > 1 else ""
    return f"{broken[0].id}: {broken[0].detail}{others}"


def cause_of_failure(trajectory: Trajectory, *, passes_normalised: bool) -> Cause:
    """`passes_normalised`: it would have passed, had the harness normalised paths."""
    if passes_normalised or trajectory.stop.reason == "harness_error":
        return "harness"
    if trajectory.stop.reason != "done":
        recent = {result.status for result in trajectory.of(ToolResult)[-3:]}
        if recent != {"malformed"}:
            return "model_work"
        return "harness" if trajectory.of(Reply)[-1].left_unread else "model_format"
    return next(_false_answers(trajectory), "model_work")


def _false_answers(trajectory: Trajectory) -> Iterator[Cause]:
    """For each reply that was taken for an answer and was none, whose doing that was."""
    reply, fault, injected = Reply(text="none yet"), None, False
    for event in trajectory.events:
        if isinstance(event, Fault):
            fault = event.kind
        elif isinstance(event, Reply):
            reply, injected, fault = event, fault == "empty_reply", None
        elif isinstance(event, Answer):
            bare_call = _CALL_IN_TEXT.search(reply.text) and not trajectory.start.recovers_calls
            if injected or reply.left_unread or bare_call:
                yield "harness"
            elif not event.text.strip() or _CALL_MARKUP.search(event.text):
                yield "model_format"
