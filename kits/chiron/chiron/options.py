"""Telling a program's options from its operands."""

from __future__ import annotations


def split_options(
    words: list[str], valued: str = "", *, until_operand: bool = False
) -> tuple[list[tuple[str, str]], list[str]]:
    """(option, value) pairs and operands. `valued` lists the options that take a value."""
    takes_value = valued.split()
    options: list[tuple[str, str]] = []
    operands: list[str] = []
    rest = iter(words)
    for word in rest:
        if word == "--":
            operands += rest
        elif word.startswith("--"):
            name, equals, value = word.partition("=")
            options.append((name, next(rest, "") if name in takes_value and not equals else value))
        elif word.startswith("-") and word != "-":
            for after, letter in enumerate(word[1:], 2):
                if f"-{letter}" in takes_value:
                    options.append((f"-{letter}", word[after:] or next(rest, "")))
                    break
                options.append((f"-{letter}", ""))
        else:
            operands += [word, *rest] if until_operand else [word]
    return options, operands


def git_call(words: list[str]) -> tuple[list[tuple[str, str]], str, list[str]]:
    """Git's own options, its subcommand, and that one's words."""
    valued = "-C -c --git-dir --work-tree --namespace --config-env"
    options, rest = split_options(words, valued, until_operand=True)
    return options, "".join(rest[:1]), rest[1:]
