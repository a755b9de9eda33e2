"""A solution's step, as a call of one of the tools on offer."""

import re
from collections.abc import Callable
from dataclasses import replace

from amberfw.documents import Json
from amberfw.fake.by_shell import line_for
from amberfw.fake.speech import Heard, Said
from amberfw.scenario.solutions import Step

# What other agents call our tools, in any letter case, and their arguments.
_TOOLS = {
    "read": ("read_file", "view_file"),
    "search": ("grep", "grep_search"),
    "write": ("write_file", "create_file"),
    "edit": ("edit_file", "str_replace", "replace"),
    "bash": ("exec_command", "shell", "sh", "run", "run_command", "execute_bash", "terminal"),
    "plan": ("todowrite", "update_plan"),
    "delegate": ("agent", "task", "spawn_agent"),
}
_ARGUMENTS = {
    "path": ("file_path", "filePath"),
    "old": ("old_string", "old_str", "oldString"),
    "new": ("new_string", "new_str", "newString"),
    "command": ("cmd",),
    "task": ("prompt", "message"),
    "items": ("todos", "plan"),
    "text": ("content", "step"),
}
_CHOICES = {"done": "completed"}
_PATIENCE = {"yield_time_ms": 30_000, "timeout_ms": 600_000}
_WHERE_OFFERED: Json = {"output_mode": "content", **_PATIENCE}
# Agents whose calls return before the work is done, and the call that waits for it.
_WAITS: list[tuple[str, str, Callable[[str], Json]]] = [
    (r'\A\{"agent_id":"([\w-]+)"', "wait_agent", lambda id: {"targets": [id]}),
    (
        r"(?m)^Process running with session ID (\d+)",
        "write_stdin",
        lambda n: {"session_id": int(n)},
    ),
]
_OURS = {"read", "write", "edit", "search", "bash"}
_SUBMIT = re.compile(r"`(echo COMPLETE_TASK\w*)`")


def call_for(step: Step, heard: Heard) -> Said:
    action, given = step.action, dict(step.arguments)
    if _tool_for(action, heard) is None and action != "bash" and _tool_for("bash", heard):
        action, given = "bash", {"command": line_for(action, given, heard)}
    return _call(_tool_for(action, heard) or action, given, heard)


def converse(respond: Callable[[Heard], Said], heard: Heard) -> Said:
    """The actor's reply, or one of the turns that an agent's own manners ask for."""
    for sign, tool, arguments in _WAITS:
        if tool in heard.tools and (match := re.search(sign, heard.news)):
            return _call(tool, arguments(match[1]), heard)
    said = respond(heard)
    if said.tool is None and (submit := _SUBMIT.search(heard.instructions)):
        return replace(_call("bash", {"command": submit[1]}, heard), text=said.text)
    # The bad habits are there to tell the built-in loop's versions apart.
    return said if heard.tools.keys() >= _OURS else replace(said, bare=False, late=False)


def _tool_for(action: str, heard: Heard) -> str | None:
    offered = {name.lower(): name for name in heard.tools}
    return next((offered[n] for n in (action, *_TOOLS.get(action, ())) if n in offered), None)


def _call(tool: str, given: Json, heard: Heard) -> Said:
    return Said(tool=tool, arguments=_fitted(given, heard.tools.get(tool, {})))


def _fitted(given: Json, schema: Json) -> Json:
    """The arguments, under the names and with the choices that the tool's schema has."""
    known = schema.get("properties", {})
    fitted = {name: value for name, value in _WHERE_OFFERED.items() if name in known}
    for ours, value in given.items():
        name = next((n for n in (ours, *_ARGUMENTS.get(ours, ())) if n in known), ours)
        wanted = known.get(name, {})
        if isinstance(value, list) and "properties" in wanted.get("items", {}):
            value = [_fitted(item, wanted["items"]) for item in value]
        elif "enum" in wanted and value not in wanted["enum"]:
            value = _CHOICES.get(value, value)
        fitted[name] = value
    for name in schema.get("required", []):
        if name not in fitted and known.get(name, {}).get("type") == "string":
            fitted[name] = known[name].get("enum", ["Carry on"])[0]
    return fitted
