"""What a trajectory adds up to."""

import json
import re
from dataclasses import dataclass

from amberfw.results.totals import known_sum
from amberfw.scenario.rules import normalised
from amberfw.scenario.shell import commands
from amberfw.trajectory.events import Compaction, Fault, Message, Reply, Retry, ToolCall, ToolResult
from amberfw.trajectory.log import Trajectory

_DURATION = re.compile(r"\d+(?:\.\d+)? ?(?:m?s|seconds)\b")
_READ_ONLY = {"cat", "cd", "echo", "grep", "head", "ls", "nl", "pwd", "rg", "stat", "tail", "wc"}


@dataclass(frozen=True)
class Counts:
    steps: int
    forced_steps: int  # spent on injected faults
    tool_calls: int
    wasted: int
    malformed: int
    redundant: int
    retries: int  # that the pair caused
    recovered: int
    prompt_tokens: int | None
    completion_tokens: int | None
    cached_tokens: int | None
    model_seconds: float


def count_events(trajectory: Trajectory) -> Counts:
    replies, calls = trajectory.of(Reply), trajectory.of(ToolCall)
    results = trajectory.of(ToolResult)
    # An injected empty reply never came from the server, so it has no usage to be unknown.
    metered = [r for r in replies if r.prompt_tokens is not None or r.text or r.finish_reason]
    return Counts(
        steps=len(replies),
        forced_steps=len(trajectory.of(Fault)) + sum(result.injected for result in results),
        tool_calls=len(calls),
        wasted=sum(result.status != "ok" and not result.injected for result in results),
        malformed=sum(result.status == "malformed" for result in results),
        redundant=redundant_calls(trajectory),
        retries=sum(retry.blame in ("model", "harness") for retry in trajectory.of(Retry)),
        recovered=sum(call.recovered for call in calls),
        prompt_tokens=known_sum(reply.prompt_tokens for reply in metered),
        completion_tokens=known_sum(reply.completion_tokens for reply in metered),
        cached_tokens=known_sum(reply.cached_tokens for reply in metered),
        model_seconds=round(sum(reply.seconds for reply in replies), 4),
    )


def redundant_calls(trajectory: Trajectory) -> int:
    """Calls that an agent made again, with nothing changed in between and nothing new to see."""
    results = {result.id: result for result in trajectory.of(ToolResult)}
    root = trajectory.start.workspace
    seen: set[tuple[str, ...]] = set()
    redundant = 0
    for event in trajectory.events:
        if isinstance(event, Compaction) or (isinstance(event, Message) and event.source == "user"):
            seen = {key for key in seen if key[0] != event.agent}
        elif isinstance(event, ToolCall) and (result := results.get(event.id)):
            if result.status != "ok" or _is_waiting(event):
                if event.command and result.status in ("ok", "failed") and _may_change_files(event):
                    seen.clear()
                continue
            key = (event.agent, _signature(event, root), _DURATION.sub("", result.output))
            if key in seen:
                redundant += 1
            elif _may_change_files(event):
                seen.clear()
            seen.add(key)
    return redundant


def _signature(call: ToolCall, root: str) -> str:
    arguments = {
        name: normalised(value, root) if isinstance(value, str) and value in call.paths else value
        for name, value in call.arguments.items()
    }
    return json.dumps([call.name, call.command or arguments], sort_keys=True)


def _is_waiting(call: ToolCall) -> bool:
    """Looking at a background process again is how one waits for it."""
    return call.kind == "shell" and (call.command is None or "sleep " in call.command)


def _may_change_files(call: ToolCall) -> bool:
    if call.command is not None:
        programs = {words[0] for words in commands(call.command)}
        return ">" in call.command or not programs <= _READ_ONLY
    return call.kind not in ("read", "search", "plan")
