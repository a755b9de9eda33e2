"""Regular expressions for the modules that every call loads: `re` is imported on first use."""

from __future__ import annotations


def matches(pattern: str, text: str) -> bool:
    import re

    return bool(re.fullmatch(pattern, text))


def find_all(pattern: str, text: str) -> list[str]:
    import re

    return re.findall(pattern, text)


def replace(pattern: str, replacement: str, text: str) -> str:
    import re

    return re.sub(pattern, replacement, text)
