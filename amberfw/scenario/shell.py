"""What a shell line runs. Quoted text and here-documents are data, unless a shell runs them."""

import posixpath
import shlex
from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Language

_WRAPPERS = {"sudo", "env", "time", "timeout", "nice", "nohup", "command", "exec", "xargs"}
_SHELLS = {"bash", "sh", "zsh", "dash", "eval"}
_DEEPEST = 8  # wrappers and shells within each other; a model stuck on one word writes thousands
_LONGEST_WORD = 4000  # to unquote exactly: shlex is slow

Words = tuple[str, ...]


@lru_cache(maxsize=256)
def commands(line: str, depth: int = _DEEPEST) -> list[Words]:
    """The words of each command in the line, with its program's bare name first."""
    from tree_sitter import Parser

    found: list[Words] = []
    nodes = [Parser(_bash()).parse(line.encode(errors="replace")).root_node]
    for node in nodes:
        nodes.extend(node.children)
        if node.type == "command" and (name := node.child_by_field_name("name")):
            parts = [name, *node.children_by_field_name("argument")]
            found += _unwrapped(tuple(_unquoted(part.text or b"") for part in parts), depth)
    return found


def _unwrapped(words: Words, depth: int) -> list[Words]:
    if not (words and depth):
        return []
    program, rest = posixpath.basename(words[0]), words[1:]
    inner: list[Words] = []
    if program in _WRAPPERS and rest[:1] != ("-v",):
        start = next((i for i, word in enumerate(rest) if not _is_setting(word)), len(rest))
        inner = _unwrapped(rest[start:], depth - 1)
    elif program in _SHELLS and rest and (program == "eval" or "c" in rest[0].partition("-")[2]):
        inner = commands(" ".join(rest) if program == "eval" else "".join(rest[1:2]), depth - 1)
    elif program == "find" and "-exec" in rest:
        inner = _unwrapped(rest[rest.index("-exec") + 1 :], depth - 1)
    return [(program, *rest), *inner]


def _is_setting(word: str) -> bool:
    return word.startswith(("-", "{}")) or "=" in word or word[:1].isdigit()


def _unquoted(word: bytes) -> str:
    text = word.decode(errors="replace")
    if len(text) > _LONGEST_WORD:
        return text.strip("'\"")
    try:
        return " ".join(shlex.split(text))
    except ValueError:
        return text


@cache
def _bash() -> "Language":
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())
