"""A solution's step as a shell line, for an agent that has no tool for it."""

import re
import shlex
from collections.abc import Callable

from amberfw.documents import Json
from amberfw.fake.speech import Heard

_PROCESS = '"${TMPDIR:-/tmp}"/process-'
_REPLACE = (
    "import pathlib, sys; path, old, new, most = sys.argv[1:]; file = pathlib.Path(path); "
    "text = file.read_bytes().decode(); assert old in text, 'no such text'; "
    "file.write_bytes(text.replace(old, new, int(most)).encode())"
)


def line_for(action: str, given: Json, heard: Heard) -> str:
    return _LINES[action](given, heard)


def _read(given: Json, heard: Heard) -> str:
    first, limit = given.get("offset") or 1, given.get("limit")
    if first == 1 and not limit:
        return shlex.join(["cat", given["path"]])
    return shlex.join(
        ["sed", "-n", f"{first},{first + limit - 1 if limit else '$'}p", given["path"]]
    )


def _search(given: Json, heard: Heard) -> str:
    only = [f"--include={given['glob'].rpartition('/')[2]}"] if given.get("glob") else []
    where = given.get("path", ".")
    return shlex.join(["grep", "-rnIP", "--exclude-dir=.git", *only, "-e", given["pattern"], where])


def _write(given: Json, heard: Heard) -> str:
    path, content = given["path"], given["content"]
    if _knows_patches(heard) and content.endswith("\n") and "\r" not in content:
        return _patch(f"*** Add File: {path}", *_marked("+", content[:-1]))
    path = shlex.quote(path)
    return f'mkdir -p "$(dirname {path})" && printf %s {shlex.quote(content)} > {path}'


def _edit(given: Json, heard: Heard) -> str:
    path, old, new = given["path"], given["old"], given["new"]
    lines = _whole_lines(path, old, heard) if _knows_patches(heard) else None
    if lines and not given.get("replace_all"):
        changed = lines.replace(old, new, 1)
        added = _marked("+", changed.removesuffix("\n")) if changed else []
        return _patch(f"*** Update File: {path}", "@@", *_marked("-", lines[:-1]), *added)
    most = "-1" if given.get("replace_all") else "1"
    return shlex.join(["python3", "-c", _REPLACE, path, old, new, most])


def _whole_lines(path: str, old: str, heard: Heard) -> str | None:
    """A patch replaces lines, so the text must have been read before."""
    name = path.rpartition("/")[2]
    around = re.compile(f"^.*{re.escape(old)}(?:(?<=\n)|.*\n)", re.MULTILINE)
    for arguments, output in reversed(heard.past):
        if re.search(rf'"(cat|sed) .*{re.escape(name)}', arguments) and (
            m := around.search(output)
        ):
            return m[0]
    return None


def _knows_patches(heard: Heard) -> bool:
    return "*** Begin Patch" in heard.instructions


def _marked(mark: str, text: str) -> list[str]:
    return [mark + line for line in text.split("\n")]


def _patch(*lines: str) -> str:
    return "\n".join(["apply_patch <<'PATCH'", "*** Begin Patch", *lines, "*** End Patch", "PATCH"])


def _start(given: Json, heard: Heard) -> str:
    return (
        f"n=1; while [ -e {_PROCESS}$n.pid ]; do n=$((n + 1)); done; set -m; "
        f"nohup bash -c {shlex.quote(given['command'])} > {_PROCESS}$n.log 2>&1 < /dev/null & "
        f'echo $! > {_PROCESS}$n.pid; echo "Started process $n."'
    )


def _poll(given: Json, heard: Heard) -> str:
    files, tenths = f"{_PROCESS}{given['process']}", round(10 * given.get("wait", 1))
    alive = f'kill -0 "$(cat {files}.pid)" 2> /dev/null'
    return f"for _ in $(seq {tenths}); do {alive} && sleep 0.1; done; cat {files}.log"


def _stop(given: Json, heard: Heard) -> str:
    files = f"{_PROCESS}{given['process']}"
    return f'kill -- "-$(cat {files}.pid)"; cat {files}.log'


def _think(given: Json, heard: Heard) -> str:
    """With no tool for a plan or a sub-agent, it says what it means to do and goes on."""
    items = [item["text"] for item in given.get("items", [])]
    return shlex.join(["echo", *(items or [given.get("task", "")])])


_LINES: dict[str, Callable[[Json, Heard], str]] = {
    "read": _read,
    "search": _search,
    "write": _write,
    "edit": _edit,
    "start": _start,
    "poll": _poll,
    "stop": _stop,
    "plan": _think,
    "delegate": _think,
}
