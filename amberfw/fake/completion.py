"""The completion block that the fake model writes when its instructions ask for one."""

import re

from amberfw.scenario.solutions import Step

NEVER_RUN = "mypy ."
_ASKED = re.compile(r"completion block", re.IGNORECASE)
_FAILED = re.compile(r"\b(?:Exit (?:status|code)|exited with code) -?[1-9]")


def block_is_wanted(instructions: str) -> bool:
    return bool(_ASKED.search(instructions))


def completion_block(done: list[tuple[Step, str]], *, truthful: bool) -> str:
    """`done` has each step of the turn, with its result."""
    paths = [str(one.arguments["path"]) for one, _ in done if one.action in ("edit", "write")]
    outcomes = {
        command: "fail" if _FAILED.search(result) else "pass"
        for one, result in done
        if one.action == "bash" and "\n" not in (command := str(one.arguments["command"]))
    }
    ran = [*list(outcomes.items())[-1:], *([] if truthful else [(NEVER_RUN, "pass")])]
    lines = [
        f"changed: {', '.join(dict.fromkeys(paths)) or 'none'}",
        *([f"ran: {command} => {outcome}" for command, outcome in ran] or ["ran: none"]),
        f"unverified: {'none' if ran else 'all of it'}",
    ]
    return "\n".join(["```completion", *lines, "```"])
