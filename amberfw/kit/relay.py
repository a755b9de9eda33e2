"""The SessionStart hook of a staged kit. It is copied there, and so imports no amberfw.

It runs the kit's own session-start hooks and adds the rig's text only if all of them worked.
"""

import importlib
import json
import re
import subprocess
import sys
from pathlib import Path


def context_of(command: str, timeout: float, event: str) -> str:
    try:
        done = subprocess.run(
            ["bash", "-c", command], input=event.encode(), capture_output=True, timeout=timeout
        )
    except subprocess.TimeoutExpired:
        sys.exit(f"The kit's session-start hook timed out after {timeout:g} s.")
    if done.returncode:
        said = done.stderr.decode(errors="replace")[-1000:]
        sys.exit(f"The kit's session-start hook ended with status {done.returncode}: {said}")
    output = done.stdout.decode(errors="replace").strip()
    try:
        reply = json.loads(output)
    except ValueError:
        return output
    if not isinstance(reply, dict):
        return output
    return str((reply.get("hookSpecificOutput") or {}).get("additionalContext") or "")


def main() -> None:
    plan = json.loads(Path(__file__).with_suffix(".json").read_bytes())
    event = sys.stdin.buffer.read().decode()
    source = json.loads(event).get("source", "startup")
    sys.path.insert(0, str(Path(__file__).parent.parent / "site-packages"))
    for module in plan["modules"]:
        importlib.import_module(module)
    hooks = [hook for hook in plan["hooks"] if re.search(hook["pattern"], source)]
    texts = [context_of(hook["command"], hook["timeout"], event) for hook in hooks]
    context = "\n\n".join(filter(None, [*texts, plan["text"]]))
    output = {"hookEventName": "SessionStart", "additionalContext": context}
    print(json.dumps({"hookSpecificOutput": output}))


if __name__ == "__main__":
    main()
