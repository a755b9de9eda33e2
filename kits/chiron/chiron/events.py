"""One hook event in on standard input, one reply out. Claude Code and Codex share the form.

This runs before every tool call, so each part is imported only when its event comes.
"""

from __future__ import annotations

import faulthandler
import os
import sys

from chiron import wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]

DEADLINE_SECONDS = 15


def main() -> None:
    """Any failure ends in status 1, which the agent's harness reports and passes over."""
    faulthandler.dump_traceback_later(DEADLINE_SECONDS, exit=True)
    try:
        event = wire.loads(sys.stdin.buffer.read().decode(errors="replace"))
        reply = HANDLERS[event["hook_event_name"]](event)
    except Exception as error:
        sys.exit(f"chiron stood aside: {type(error).__name__}: {error}")
    if reply:
        print(wire.dumps(reply))


def is_on(part: str) -> bool:
    return part not in os.environ.get("KIT_OFF", "").replace(",", " ").split()


def session_start(event: Json) -> Json:
    from chiron.inventory import inventory

    texts = [_text(part) for part in ("doctrine", "block") if is_on(part)]
    if is_on("inventory"):
        texts.append(inventory(_project(event)))
    texts.append(f"chiron is loaded. Its canary is CHIRON-{os.urandom(4).hex()}.")
    reply = _specific(event, additionalContext="\n\n".join(texts))
    try:
        import chiron.grammar  # noqa: F401
    except ImportError:
        reply["systemMessage"] = (
            "chiron cannot read shell commands, because its Python lacks tree-sitter. Run "
            "`amberfw kit install`, or `python3 -m pip install tree-sitter tree-sitter-bash`."
        )
    return reply


def user_prompt(event: Json) -> Json:
    return _specific(event, additionalContext=_text("reminder")) if is_on("reminder") else {}


def before_tool(event: Json) -> Json:
    if not (is_on("guard") or is_on("gate")):
        return {}
    from chiron.guard import objection
    from chiron.journal import Journal
    from chiron.tools import actions_of

    project = _project(event)
    actions = actions_of(event["tool_name"], event["tool_input"], _cwd(event))
    journal = Journal(str(event.get("session_id")), project)
    # Most calls are innocent, and are spared reading the journal.
    suspect = is_on("guard") and objection(actions, project)
    if suspect and (reason := objection(actions, project, journal.created())):
        return _specific(event, permissionDecision="deny", permissionDecisionReason=reason)
    journal.record(actions)
    return {}


def stop(event: Json) -> Json:
    if not is_on("gate"):
        return {}
    from chiron.journal import Journal

    untried = Journal(str(event.get("session_id")), _project(event)).end_turn()
    if not untried or event.get("stop_hook_active"):
        return {}
    files = ", ".join(untried[:5]) + (" and more" if untried[5:] else "")
    return {"decision": "block", "reason": _text("gate").format(files=files)}


HANDLERS = {
    "SessionStart": session_start,
    "UserPromptSubmit": user_prompt,
    "PreToolUse": before_tool,
    "Stop": stop,
}


def _specific(event: Json, **fields: str) -> Json:
    return {"hookSpecificOutput": {"hookEventName": event["hook_event_name"], **fields}}


def _cwd(event: Json) -> str:
    return event.get("cwd") or os.getcwd()


def _project(event: Json) -> str:
    return os.environ.get("CLAUDE_PROJECT_DIR") or _cwd(event)


def _text(name: str) -> str:
    with open(f"{os.path.dirname(__file__)}/../text/{name}.md", encoding="utf-8") as file:
        return file.read().strip()
