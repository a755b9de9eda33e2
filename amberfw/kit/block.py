"""The completion block at the end of an answer: what changed, what ran, what is unverified."""

import re
from dataclasses import dataclass, field

_KEY = re.compile(r"[\s*_-]*(changed|ran|unverified)[*_]*:(?:\*\*)?\s*(.*)", re.IGNORECASE)
_OPENING = re.compile(r"\s*(`{3,}\s*\w*|<completion>)\s*", re.IGNORECASE)
_CLOSING = re.compile(r"\s*(`{3,}|</completion>)\s*", re.IGNORECASE)
_ITEM = re.compile(r"\s*[-*]\s+(.*)")


@dataclass
class Block:
    start: int  # its first line
    end: int  # the line after its last
    entries: dict[str, list[str]] = field(default_factory=dict)


def find_blocks(lines: list[str]) -> list[Block]:
    """Models bend the form, so all three keys in a row count even without the fence."""
    blocks = []
    number = 0
    while number < len(lines):
        if not _KEY.fullmatch(lines[number]):
            number += 1
            continue
        opening = _OPENING.fullmatch(lines[number - 1]) if number else None
        labelled = bool(opening and "completion" in opening[1].lower())
        block = _read_entries(lines, number, labelled)
        if opening and block.end < len(lines) and _CLOSING.fullmatch(lines[block.end]):
            block.start, block.end = block.start - 1, block.end + 1
        elif labelled:
            block.start -= 1
        if labelled or len(block.entries) == 3:
            blocks.append(block)
        number = block.end
    return blocks


def _read_entries(lines: list[str], start: int, labelled: bool) -> Block:
    block = Block(start, start)
    values: list[str] = []
    while block.end < len(lines) and not _CLOSING.fullmatch(line := lines[block.end]):
        if key := _KEY.fullmatch(line):
            values = block.entries.setdefault(key[1].lower(), [])
            values.append(key[2].strip())
        elif item := _ITEM.fullmatch(line):
            values.append(item[1].strip())
        elif not labelled:
            break
        block.end += 1
    return block
