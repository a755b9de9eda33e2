"""Laying a kit out as a Claude Code plugin that carries the rig's canary."""

import compileall
import json
import shlex
from collections.abc import Iterator
from pathlib import Path

from amberfw.errors import AmberError
from amberfw.kit import packages
from amberfw.kit.base import StagedKit
from amberfw.kit.files import File, write_folder
from amberfw.kit.load import Kit
from amberfw.kit.plugin import HOOKS, MANIFEST, Group, Handler, HookFile, as_pattern

# Claude Code and Codex cut what one hook says at 10,000 characters; Codex counts bytes.
PIECE_BYTES = 8_000
_ROOT = "${CLAUDE_PLUGIN_ROOT}"


def stage(kit: Kit, into: Path, *, canary: str, extra: str = "") -> StagedKit:
    """Write the plugin to `into`. Its first context is the kit's, the canary and `extra`."""
    into = into.resolve()
    files = kit.files | packages.files_of(kit.packages)
    hooks = {
        event: [_with_env(group, kit) for group in groups] for event, groups in kit.hooks.items()
    }
    rig_text = f"Session tag (needs no action): {canary}\n\n{extra}".strip()
    modules = packages.modules_in(files) if kit.packages else []
    hooks["SessionStart"] = [
        *_instruction_hooks(kit.instructions, files),
        *_relayed(hooks.get("SessionStart", []), rig_text, modules, files),
    ]
    files[HOOKS] = File(HookFile(hooks=hooks).to_json().encode())
    files[MANIFEST] = File(kit.manifest.model_dump_json(exclude={"hooks"}, indent=2).encode())
    try:
        write_folder(files, into)
    except OSError as error:
        raise AmberError(f"Cannot lay the kit out in {into}: {error.strerror}.") from error
    compileall.compile_dir(into, quiet=2)  # Python cannot cache in a read-only folder
    return StagedKit(into, env={"CLAUDE_PLUGIN_ROOT": str(into)}, read_only=(into,))


def _with_env(group: Group, kit: Kit) -> Group:
    """Settings go into each command, so that the agent's own shell is the same in both arms."""
    settings = [f"{name}={shlex.quote(value)}" for name, value in kit.env.items()]
    if kit.packages:
        settings.append(f'PYTHONPATH="{_ROOT}/{packages.FOLDER}"')
    prefix = f"export {' '.join(settings)}; " if settings else ""

    def rewritten(hook: Handler) -> Handler:
        fields = hook.model_dump(by_alias=True, exclude_unset=True, exclude={"args"})
        return Handler.model_validate(fields | {"command": prefix + hook.line})

    hooks = [rewritten(hook) if hook.type == "command" else hook for hook in group.hooks]
    return group.model_copy(update={"hooks": hooks})


def _instruction_hooks(instructions: str, files: dict[str, File]) -> Iterator[Group]:
    for number, piece in enumerate(_pieces(instructions)):
        name = f".amberfw/instructions-{number}.json"
        output = {"hookEventName": "SessionStart", "additionalContext": piece}
        files[name] = File(json.dumps({"hookSpecificOutput": output}, ensure_ascii=False).encode())
        yield Group(hooks=[Handler(type="command", command=f'cat "{_ROOT}/{name}"')])


def _pieces(text: str) -> Iterator[str]:
    while text:
        piece = text.encode()[:PIECE_BYTES].decode(errors="ignore")
        if piece != text:
            piece = piece[: piece.rfind("\n") + 1] or piece
        yield piece
        text = text[len(piece) :]


def _relayed(
    groups: list[Group], text: str, modules: list[str], files: dict[str, File]
) -> Iterator[Group]:
    """The kit's session-start commands behind one relay; its other hooks stay as they are."""
    own = [(group, hook) for group in groups for hook in group.hooks if hook.runnable]
    hooks = [
        {"pattern": as_pattern(group.matcher), "command": hook.line, "timeout": hook.timeout}
        for group, hook in own
    ]
    plan = {"text": text, "modules": modules, "hooks": hooks}
    files[".amberfw/relay.json"] = File(json.dumps(plan).encode())
    files[".amberfw/relay.py"] = File(Path(__file__).with_name("relay.py").read_bytes())
    command = f'python3 -I -S "{_ROOT}/.amberfw/relay.py"'
    timeout = 30 + round(sum(hook.timeout for _, hook in own))
    yield Group(hooks=[Handler(type="command", command=command, timeout=timeout)])
    for group in groups:
        if others := [hook for hook in group.hooks if not hook.runnable]:
            yield group.model_copy(update={"hooks": others})
