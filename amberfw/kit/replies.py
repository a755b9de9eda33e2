"""What a hook's exit status and output mean, by Claude Code's contract."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from amberfw.sandbox.base import Completed
from amberfw.text import clip

MAX_CHARACTERS = 10_000
_PLAIN_TEXT_IS_CONTEXT = ("SessionStart", "UserPromptSubmit")


@dataclass(frozen=True)
class HookReply:
    outcome: Literal["allow", "block", "error"] = "allow"
    reason: str = ""
    context: str = ""
    updated_input: dict[str, Any] | None = None
    halts: bool = False  # `continue: false`


def read_reply(event: str, done: Completed) -> HookReply:
    can_block = event != "SessionStart"
    if done.timed_out:
        return HookReply("error", "The hook timed out.")
    if done.exit_code == 2 and can_block:
        return _block(done.stderr)
    if done.exit_code != 0:
        said = clip(done.stderr.strip(), 2_000)
        return HookReply("error", f"The hook ended with status {done.exit_code}. {said}".strip())
    try:
        reply = json.loads(done.stdout)
    except (ValueError, RecursionError):
        reply = None
    if not isinstance(reply, dict):
        if done.truncated and done.stdout.lstrip().startswith("{"):
            return HookReply("error", "The hook's JSON was too long to read.")
        return HookReply(context=_text(done.stdout) if event in _PLAIN_TEXT_IS_CONTEXT else "")

    specific = reply.get("hookSpecificOutput") or {}
    if not isinstance(specific, dict) or specific.get("hookEventName", event) != event:
        return HookReply("error", f"The hook's hookSpecificOutput is not one for {event}.")
    if reply.get("continue") is False and can_block:
        return HookReply(halts=True) if event == "Stop" else _block(reply.get("stopReason"))
    # Nobody is there to ask, so "ask" denies, as it does in `claude -p`.
    if event == "PreToolUse" and specific.get("permissionDecision") in ("deny", "ask"):
        return _block(specific.get("permissionDecisionReason"))
    if reply.get("decision") == "block" and can_block:
        return _block(reply.get("reason"))
    updated = specific.get("updatedInput")
    return HookReply(
        context=_text(specific.get("additionalContext")),
        updated_input=updated if event == "PreToolUse" and isinstance(updated, dict) else None,
    )


def _block(reason: object) -> HookReply:
    return HookReply("block", _text(reason) or "A hook blocked this and gave no reason.")


def _text(value: object) -> str:
    return clip(value.strip(), MAX_CHARACTERS) if isinstance(value, str) else ""
