"""Whose fault a failed or invalid trial is, and why it failed."""

import re

from amberfw.results.records import Cause, CheckResult
from amberfw.trajectory.events import MAIN_AGENT, Fault, Reply, ToolCall, ToolResult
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
    events = [event for event in trajectory.events if event.agent == MAIN_AGENT]
    replies = [index for index, event in enumerate(events) if isinstance(event, Reply)]
    if not replies:
        return "model_work"
    last = events[replies[-1]]
    assert isinstance(last, Reply)
    if trajectory.stop.reason != "done" or any(
        isinstance(event, ToolCall) for event in events[replies[-1] :]
    ):
        recent = [result.status for result in trajectory.of(ToolResult)[-3:]]
        return "model_format" if recent and set(recent) == {"malformed"} else "model_work"

    # The harness took this reply for the final answer.
    leading_up = events[replies[-2] if len(replies) > 1 else 0 : replies[-1]]
    if not last.text.strip():
        injected = any(isinstance(event, Fault) for event in leading_up)
        return "harness" if injected else "model_format"
    if last.left_unread or (
        _CALL_IN_TEXT.search(last.text) and not trajectory.start.recovers_calls
    ):
        return "harness"
    if last.finish_reason == "length" or _CALL_MARKUP.search(last.text):
        return "model_format"
    return "model_work"
