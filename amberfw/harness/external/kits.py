"""Handing a kit to an agent by the agent's own mechanism. The arms differ in its content alone."""

import json
import shlex

from amberfw.config.external import KitRoute
from amberfw.harness.base import HardStop
from amberfw.kit.base import StagedKit
from amberfw.kit.hooks import Hooks
from amberfw.kit.plugin import HOOKS, MANIFEST, HookFile
from amberfw.sandbox.base import Sandbox
from amberfw.trajectory.log import Recorder


class Delivery:
    """Creating it puts the kit in place."""

    def __init__(
        self, route: KitRoute, kit: StagedKit | None, sandbox: Sandbox, log: Recorder
    ) -> None:
        self.env: dict[str, str] = {}
        self._hooks = Hooks(kit if route.by == "prompt" else None, sandbox, log)
        if route.by == "plugin":
            self.env["AMBERFW_KIT"] = str(kit.path) if kit else _empty_plugin(sandbox)
        elif route.by == "hooks":
            sandbox.write(f"{sandbox.home}/{route.file}", _hook_file(kit, sandbox).encode())

    def prompt(self, text: str, *, first: bool) -> str:
        opening = self._hooks.session_start().text if first else ""
        decision = self._hooks.user_prompt(text)
        if decision.blocked:
            raise HardStop("harness_error", f"a hook blocked the prompt: {decision.text}")
        return "\n\n".join(filter(None, [opening, decision.text, text]))


def _empty_plugin(sandbox: Sandbox) -> str:
    folder = f"{sandbox.home}/.no-kit"
    sandbox.write(f"{folder}/{MANIFEST}", b'{"name": "no-kit"}')
    return folder


def _hook_file(kit: StagedKit | None, sandbox: Sandbox) -> str:
    """The kit's commands, each given what Claude Code would put in a hook's environment."""
    if kit is None:
        return json.dumps({"hooks": {}})
    data = f"{sandbox.home}/.kit-data"
    sandbox.write(f"{data}/.keep", b"")
    env = kit.env | {"CLAUDE_PROJECT_DIR": sandbox.root, "CLAUDE_PLUGIN_DATA": data}
    prefix = "export " + " ".join(f"{name}={shlex.quote(value)}" for name, value in env.items())
    events = HookFile.model_validate_json((kit.path / HOOKS).read_bytes()).hooks
    hooks = {
        event: [
            {
                "matcher": group.matcher,
                "hooks": [
                    {
                        "type": "command",
                        "command": f"{prefix}; {hook.line}",
                        "timeout": max(1, round(hook.timeout)),
                    }
                    for hook in group.hooks
                    if hook.runnable
                ],
            }
            for group in groups
        ]
        for event, groups in events.items()
    }
    return json.dumps({"hooks": hooks}, indent=2)
