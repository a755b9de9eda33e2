"""Overrides whose value is a shell line, which Hydra's grammar would refuse or take apart."""

import re

from hydra.core.override_parser.types import Quote, QuotedString

_SHELL_LINE = re.compile(r"(\+{0,2}harness\.(?:command|resume|version)=)(.+)", re.DOTALL)
_ONE_STRING = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_ALREADY_QUOTED = re.compile(rf"{_ONE_STRING}(?:,{_ONE_STRING})*", re.DOTALL)
_SHELL_VARIABLE = re.compile(r"(?<!\\)\$\{(?=[A-Z_#])")


def quoted(word: str) -> str:
    """The override, spelt so that the line arrives as it was typed."""
    match = _SHELL_LINE.fullmatch(word)
    if not match or match[2] == "null":
        return word
    if _ALREADY_QUOTED.fullmatch(match[2]):
        return _SHELL_VARIABLE.sub(r"\\${", word)
    line = re.sub(r"(\\*)\$\{", r"\1\1\\${", match[2])  # or OmegaConf would interpolate it
    return f"{match[1]}{QuotedString(line, Quote.single).with_quotes()}"
