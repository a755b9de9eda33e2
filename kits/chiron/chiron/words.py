"""A shell word as its program will receive it, as far as that can be told without running it."""

from __future__ import annotations

from chiron import patterns
from chiron.actions import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from tree_sitter import Node


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def expand(node: Node, variables: dict[str, str], substitute: Callable[[Node], str]) -> list[str]:
    """The words that one word of the line turns into."""
    value = value_of(node, variables, substitute)
    if node.type in ("simple_expansion", "expansion", "command_substitution"):
        return value.split()
    before, _, rest = value.partition("{")
    choices, closed, after = rest.partition("}")
    if node.type == "concatenation" and closed and "," in choices:
        return [before + choice + after for choice in choices.split(",")]
    return [value]


def value_of(node: Node, variables: dict[str, str], substitute: Callable[[Node], str]) -> str:
    text = text_of(node)
    if node.type in ("command_substitution", "process_substitution"):
        return substitute(node)
    if node.type in ("simple_expansion", "expansion"):
        name = text.strip().strip("${}")
        return "$?" if name == "?" else variables.get(name, UNKNOWN)
    if node.type == "raw_string":
        return text[1:-1]
    if node.type == "ansi_c_string":
        return text[2:-1].replace("\\n", "\n").replace("\\t", "\t").replace("\\'", "'")
    if node.type == "concatenation":
        return "".join(value_of(child, variables, substitute) for child in node.children)
    if node.type == "string":
        return _interpolated(node, variables, substitute)[1:-1]
    return patterns.replace(r"\\(.)", r"\1", text) if "\\" in text else text


def _interpolated(node: Node, variables: dict[str, str], substitute: Callable[[Node], str]) -> str:
    source, parts, done = node.text or b"", [], 0
    for child in node.named_children:
        if child.type != "string_content":
            # The grammar counts the blanks before an expansion as part of it.
            start = child.end_byte - len((child.text or b"").lstrip()) - node.start_byte
            parts += [_unescaped(source[done:start]), value_of(child, variables, substitute)]
            done = child.end_byte - node.start_byte
    return "".join([*parts, _unescaped(source[done:])])


def _unescaped(quoted: bytes) -> str:
    text = quoted.decode(errors="replace")
    return patterns.replace(r'\\([$`"\\])', r"\1", text) if "\\" in text else text
