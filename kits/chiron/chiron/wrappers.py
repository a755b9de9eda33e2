"""Seeing through programs that only start another program."""

from __future__ import annotations

from chiron.actions import UNKNOWN, Command
from chiron.options import git_call, split_options

SHELLS = {"sh", "bash", "zsh", "dash", "ksh"}

_CONTAINER = "-e -u -w -v -p --env --user --workdir --volume --name --network --env-file"
# The wrapper -> its options that take a value, and how many operands precede the program.
_WRAPPERS = {
    "sudo": ("-u -g -h -p -C -D --user --group", 0),
    "doas": ("-u", 0),
    "env": ("-u -C --unset --chdir", 0),
    "command": ("", 0),
    "builtin": ("", 0),
    "exec": ("-a", 0),
    "time": ("-f -o", 0),
    "nohup": ("", 0),
    "setsid": ("", 0),
    "nice": ("-n", 0),
    "ionice": ("-c -n", 0),
    "stdbuf": ("-i -o -e", 0),
    "timeout": ("-s -k --signal --kill-after", 1),
    "flock": ("-w", 1),
    "xvfb-run": ("-s -n", 0),
    "npx": ("-p --package", 0),
    "bunx": ("", 0),
    "uvx": ("--from --with -p --python", 0),
    "uv run": ("--with --extra --group -p --python --project --directory --package", 0),
    "poetry run": ("", 0),
    "pipenv run": ("", 0),
    "pipx run": ("", 0),
    "pdm run": ("", 0),
    "hatch run": ("", 0),
    "conda run": ("-n -p --name", 0),
    "coverage run": ("--source --rcfile", 0),
    "bundle exec": ("", 0),
    "pnpm exec": ("", 0),
    "npm exec": ("", 0),
    "docker exec": (_CONTAINER, 1),
    "docker run": (_CONTAINER, 1),
    "docker compose": ("-f -p --file --profile", 0),
    "docker-compose": ("-f -p --file --profile", 0),
    "compose run": (_CONTAINER, 1),
    "compose exec": (_CONTAINER, 1),
}


def unwrap(command: Command) -> None:
    while command.words:
        name, equals, value = command.words[0].partition("=")
        pair = " ".join([command.name, *command.words[1:2]])
        wrapper = pair if pair in _WRAPPERS else command.name
        if equals and name.isidentifier():
            command.env[name] = value
            command.words = command.arguments
        elif command.name == "xargs":
            _unwrap_xargs(command)
        elif wrapper in _WRAPPERS and pair not in ("command -v", "command -V"):
            valued, skipped = _WRAPPERS[wrapper]
            words = command.words[len(wrapper.split()) :]
            command.words = split_options(words, valued, until_operand=True)[1][skipped:]
            if wrapper.endswith("compose"):  # its own options come before `run` or `exec`
                command.words.insert(0, "compose")
        elif is_python(command) and (words := _module_run(command.arguments)):
            command.words = words
        else:
            return


def is_python(command: Command) -> bool:
    return command.name.rstrip("0123456789.") in ("python", "pypy", "py")


def script_of(command: Command) -> str | None:
    """The shell code that the command is handed to run."""
    if command.name == "eval":
        return " ".join(command.arguments)
    if command.name not in SHELLS:
        return None
    options, operands = split_options(command.arguments, "-o -O", until_operand=True)
    if ("-n", "") in options:
        return None
    if ("-c", "") in options:
        return "".join(operands[:1])
    return command.stdin if not operands or ("-s", "") in options else None


def output_of(command: Command | None) -> str | None:
    """What it prints, where its words alone tell."""
    if command is None:
        return None
    words = command.arguments
    if command.name in ("", ":", "true") or command.words == ["cat", "/dev/null"]:
        return ""
    if command.name == "echo":
        text = " ".join(word for word in words if word not in ("-n", "-e", "-ne"))
        return (text.replace("\\n", "\n") if "-e" in words else text) + "\n"
    if command.name == "printf" and words:
        form = words[0].replace("\\n", "\n")
        return "".join(form.replace("%s", word) for word in words[1:] or [""])
    return command.stdin if command.words == ["cat"] or command.name == "tee" else None


def names_from(command: Command | None) -> list[str]:
    """The paths that a command lists, or globs that stand for them."""
    if command is None:
        return [UNKNOWN]
    if command.name == "find":
        return found_by(command)
    if (text := output_of(command)) is not None:
        return text.split()
    if command.name == "ls":
        return split_options(command.arguments)[1] or [UNKNOWN]
    if command.name == "git" and git_call(command.arguments)[1] == "ls-files":
        return split_options(git_call(command.arguments)[2])[1] or [UNKNOWN]
    if command.name in ("grep", "rg") and not command.source:
        return split_options(command.arguments)[1][1:] or [UNKNOWN]
    if command.name in ("sort", "uniq", "head", "tail"):
        return names_from(command.source)
    return [UNKNOWN]


def found_by(find: Command) -> list[str]:
    words = find.arguments
    first_test = next((n for n, w in enumerate(words) if w[:1] in ("-", "(", "!")), len(words))
    names = [
        words[n + 1]
        for n, word in enumerate(words[:-1])
        if word in ("-name", "-iname", "-path")
        and not (n and words[n - 1] in ("!", "-not"))
        and "-prune" not in words[n + 2 : n + 3]
    ]
    if not names and "-empty" in words:
        return []
    return [f"{root}/{name}" for root in words[:first_test] or ["."] for name in names or ["*"]]


def run_by_find(find: Command) -> list[str]:
    """The words of the command that `find` applies to what it finds."""
    if "-delete" in find.words:
        return ["rm", *found_by(find)]
    for number, word in enumerate(find.words):
        if word in ("-exec", "-execdir"):
            words = [*find.words[number + 1 :], ";"]
            end = next(n for n, last in enumerate(words) if last in (";", "+"))
            return _filled(words[:end], "{}", found_by(find))
    return []


def _unwrap_xargs(command: Command) -> None:
    options, words = split_options(command.arguments, "-I -n -P -L -d -a -s", until_operand=True)
    names = names_from(command.source)
    marker = dict(options).get("-I")
    command.words = _filled(words, marker, names) if marker else [*(words or ["echo"]), *names]


def _filled(words: list[str], marker: str, names: list[str]) -> list[str]:
    return [
        word.replace(marker, name) for word in words for name in (names if marker in word else [""])
    ]


def _module_run(words: list[str]) -> list[str]:
    """`python -m pytest -q` is `pytest -q`."""
    for number, word in enumerate(words):
        if word == "-m":
            return words[number + 1 :]
        is_value = number and words[number - 1] in ("-W", "-X")
        if word in ("-", "-c") or not (word.startswith("-") or is_value):
            break
    return []
