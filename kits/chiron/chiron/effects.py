"""The changes to files that well-known programs make."""

from __future__ import annotations

import os

from chiron import patterns
from chiron.actions import UNKNOWN, Change, Command, read
from chiron.options import git_call, split_options
from chiron.patches import changes_in_patch
from chiron.wrappers import is_python

_DELETERS = {"rm", "unlink", "shred", "trash", "trash-put", "rimraf"}
_PATH = r"""\(\s*(?:Path\()?['"]([^'"\n]{1,300})['"]\)?"""
# In a script given on the command line: a pattern that captures a path, and what befalls it.
_INLINE = (
    (rf"\b(?:os\.remove|unlink|rmtree|unlinkSync|rmSync){_PATH}", "delete"),
    (rf"\bPath{_PATH}\.unlink\(", "delete"),
    (rf"""\bopen{_PATH},\s*['"]w['"]\)(?:\.close\(\)|\.write\((?:''|"")\)|\s*$)""", "write"),
    (rf"""\bPath{_PATH}\.write_text\((?:''|"")\)""", "write"),
    (rf"""\bopen{_PATH},\s*['"][wa]""", "unknown"),
    (rf"\bPath{_PATH}\.write_text\(", "unknown"),
    (rf"\bwriteFileSync{_PATH}", "unknown"),
)


def changes_by(command: Command) -> list[Change]:
    name, words = command.name, command.arguments
    if name == "git":
        return _by_git(command)
    if name in _DELETERS:
        return _each("delete", command, split_options(words)[1])
    if name in ("mv", "cp"):
        return _moves_or_copies(command)
    if name == "truncate":
        return _each("write", command, split_options(words, "-s -r --size")[1], "")
    if name == "tee":
        options, files = split_options(words)
        how = "append" if {"-a", "--append"} & set(dict(options)) else "write"
        return _each(how, command, files, command.stdin)
    if name == "dd":
        text = "" if "if=/dev/null" in words else None
        return _each("write", command, [word[3:] for word in words if word.startswith("of=")], text)
    if name == "chmod" and any(patterns.matches(r"[ugoa]*-\w*x\w*|0?[0246]\d\d", w) for w in words):
        return _each("disable", command, words[1:])
    if name in ("sed", "gsed", "perl"):
        return _in_place(command)
    if name in ("patch", "apply_patch"):
        return changes_in_patch(command.stdin or "".join(words), command.cwd) or [
            _anything(command)
        ]
    if is_python(command) or name == "node":
        return _by_inline_script(command)
    return []


def filter_of(command: Command) -> Change | None:
    """The change that a filter would make if its output replaced the file that it reads."""
    options, operands = split_options(
        command.arguments, "-e -n" if command.name == "head" else "-e"
    )
    given = dict(options)
    pattern = given["-e"] if "-e" in given else "".join(operands[:1])
    if command.name == "sed" and "-n" not in given:
        script = pattern
    elif command.name in ("grep", "egrep") and "-v" in given:
        script = f"/{pattern}/d"
    elif command.name == "awk" and pattern.startswith("!/"):
        script = f"{pattern[1:]}d"
    elif command.name == "head" and given.get("-n", "").isdecimal():
        script = f"{int(given['-n']) + 1},$d"
    else:
        return None
    return Change("sed", command.path(operands[-1]), script) if operands else None


def _each(how: str, command: Command, words: list[str], new: str | None = None) -> list[Change]:
    paths = [command.path(word) for word in words if word]
    for pattern in [path for path in paths if "*" in path]:
        from glob import iglob
        from itertools import islice

        paths += islice(iglob(pattern), 200)
    return [Change(how, path, new) for path in paths]


def _anything(command: Command) -> Change:
    return Change("unknown", command.path(UNKNOWN))


def _by_git(command: Command) -> list[Change]:
    options, subcommand, words = git_call(command.arguments)
    inner = Command([subcommand, *words], command.path(dict(options).get("-C", ".")), command.env)
    inner.stdin = command.stdin
    if {"-n", "--dry-run", "--check", "--stat"} & set(words):
        return []
    if subcommand == "apply":
        inner.words[0] = "patch"
    return changes_by(inner) if subcommand in ("rm", "mv", "apply") else []


def _moves_or_copies(command: Command) -> list[Change]:
    options, files = split_options(command.arguments, "-t --target-directory")
    folder = dict(options).get("-t") or dict(options).get("--target-directory")
    if not files:
        return []
    target = folder + "/" if folder else files.pop()
    into_folder = target.endswith("/") or len(files) > 1 or os.path.isdir(command.path(target))
    changes = []
    for file in map(command.path, files):
        looks_like_folder = "." in os.path.basename(file) and "." not in os.path.basename(target)
        inside = os.path.basename(file) if into_folder or looks_like_folder else ""
        destination = command.path(os.path.join(target, inside))
        if command.name == "mv":
            changes.append(Change("move", file, destination))
        if command.name == "cp" or os.path.isfile(destination):
            changes.append(Change("write", destination, "" if file == "/dev/null" else read(file)))
    return changes


def _in_place(command: Command) -> list[Change]:
    # A backup suffix may cling to -i, or follow it as BSD's empty word.
    words = [
        patterns.replace(r"^(-[a-zE0-9]*i)[.~].*", r"\1", word)
        for word in command.arguments
        if word
    ]
    options, files = split_options(words, "-e -f --expression")
    if not {"-i", "--in-place"} & set(dict(options)):
        return []
    scripts = [value for option, value in options if option in ("-e", "--expression")]
    if not scripts and "-f" not in dict(options):
        scripts, files = files[:1], files[1:]
    return _each("sed", command, files, "\n".join(scripts))


def _by_inline_script(command: Command) -> list[Change]:
    options = dict(split_options(command.arguments, "-c -e", until_operand=True)[0])
    script = options.get("-c") or options.get("-e") or command.stdin
    if not script:
        return []
    return [
        Change(how, command.path(path), "" if how == "write" else None)
        for pattern, how in _INLINE
        for path in patterns.find_all(pattern, script)
    ]
