"""An agent's tool calls and their results, in the terms that every harness shares."""

import re
import shlex

from amberfw.config.external import KindRule, Wording
from amberfw.model.chat import Call
from amberfw.sandbox.base import COULD_NOT_RUN
from amberfw.trajectory.events import ToolCall, ToolResult


def rule_for(call: Call, rules: list[KindRule]) -> KindRule | None:
    for rule in rules:
        named = call.name.lower() in map(str.lower, rule.names)
        if named and (not rule.when or any(re.search(rule.when, text) for text in _texts(call))):
            return rule
    return None


def as_event(call: Call, rule: KindRule | None, id: str, agent: str) -> ToolCall:
    rule = rule or KindRule(names=[], kind="other")
    given = call.arguments
    paths = [given[name] for name in rule.paths if isinstance(given.get(name), str)]
    if rule.paths_in_text:
        paths += [path for text in _texts(call) for path in re.findall(rule.paths_in_text, text)]
    command = next((given[name] for name in rule.command if given.get(name)), None)
    if isinstance(command, list):
        command = shlex.join(map(str, command))
    return ToolCall(
        agent=agent,
        id=id,
        name=call.name,
        kind=rule.kind,
        arguments=given,
        paths=paths,
        command=command if isinstance(command, str) else None,
    )


def judge(call: ToolCall, output: str, is_error: bool | None, wording: Wording) -> ToolResult:
    """`is_error` is None in the protocols that do not tell."""

    def says(pattern: str | None) -> str | None:
        # What a successful command printed must not pass for the agent's own words.
        return None if is_error is False else find(pattern, output)

    code = says(wording.exit_code) if call.kind == "shell" else None
    exit_code = int(code) if code and re.fullmatch(r"-?\d{1,9}", code) else None
    if is_error is False and call.command is not None and wording.exit_code:
        exit_code = 0
    shown = re.sub(wording.noise, "", output) if wording.noise else output
    result = ToolResult(
        agent=call.agent, id=call.id, status="ok", output=shown, exit_code=exit_code
    )
    if says(wording.denied) is not None:
        return result.model_copy(update={"status": "denied"})
    if says(wording.malformed) is not None:
        return result.model_copy(update={"status": "malformed"})
    could_not_run = exit_code in COULD_NOT_RUN or (is_error and exit_code is None)
    if could_not_run or says(wording.failed) is not None:
        return result.model_copy(update={"status": "failed"})
    return result


def find(pattern: str | None, text: str) -> str | None:
    """What the pattern's last group matched; None if there is no pattern, or no match."""
    match = re.search(pattern, text) if pattern else None
    return match and match[match.lastindex or 0]


def _texts(call: Call) -> list[str]:
    return [value for value in call.arguments.values() if isinstance(value, str)]
