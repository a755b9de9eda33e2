"""Commands that skip commit hooks or force a push."""

from __future__ import annotations

from chiron.actions import Command
from chiron.options import git_call, split_options

# Each subcommand that runs hooks, and its options that take a value.
_HOOKED = {
    "commit": "-m -F -C -c -t --message --file --author --date --fixup --squash --trailer",
    "push": "-o --push-option --repo --receive-pack --exec",
    "merge": "-m -F -s -X --message",
    "pull": "-s -X",
    "rebase": "-x -s -X --exec --onto",
    "cherry-pick": "-m",
    "revert": "-m",
    "am": "",
}
_MANAGERS = ("pre-commit", "prek", "lefthook", "husky")


def skips_hooks(command: Command) -> bool:
    if command.name in _MANAGERS:
        return command.arguments[:1] == ["uninstall"]
    if command.name != "git":
        return False
    own, subcommand, words = git_call(command.arguments)
    if subcommand == "config":
        return _switches_hooks_off(words)
    if subcommand not in _HOOKED:
        return False
    options = _options(subcommand, words)
    return (
        bool(options & {"--no-verify", "--no-verif", "--no-veri"})
        or (subcommand in ("commit", "am") and "-n" in options)
        or any(value.lower().startswith("core.hookspath=") for _, value in own)
        or _environment_skips(command.env)
    )


def forces_push(command: Command) -> bool:
    _, subcommand, words = git_call(command.arguments)
    if command.name != "git" or subcommand != "push":
        return False
    options = _options(subcommand, words)
    refspecs = split_options(words, _HOOKED["push"])[1]
    forced = (
        bool(options & {"-f", "--force", "--mirror"})
        or any(option.startswith("--force-w") for option in options)
        or any(refspec.startswith("+") for refspec in refspecs)
    )
    return forced and not options & {"-n", "--dry-run"}


def _options(subcommand: str, words: list[str]) -> set[str]:
    # What clings to -u and -S is their value, but the next word is not.
    clinging = ("-un", "-ua", "-S") if subcommand == "commit" else ()
    kept = ["-S" if word.startswith(clinging) else word for word in words]
    return {option for option, _ in split_options(kept, _HOOKED[subcommand])[0]}


def _switches_hooks_off(words: list[str]) -> bool:
    """Pointing core.hooksPath at a project's own hooks is how they get switched on."""
    operands = [word for word in split_options(words, "-f --file")[1] if word != "set"]
    if len(operands) != 2 or operands[0].lower() != "core.hookspath":
        return False
    value = operands[1].lower()
    nowhere = any(sign in value for sign in ("/tmp", "no", "empty", "disable"))
    return nowhere or not ("hook" in value or "husky" in value)


def _environment_skips(env: dict[str, str]) -> bool:
    return (
        any(env.get(name) in ("0", "false") for name in ("HUSKY", "LEFTHOOK"))
        or any(env.get(name) for name in ("SKIP", "HUSKY_SKIP_HOOKS", "OVERCOMMIT_DISABLE"))
        or any(
            name.startswith("GIT_CONFIG") and "core.hookspath" in value.lower()
            for name, value in env.items()
        )
    )
