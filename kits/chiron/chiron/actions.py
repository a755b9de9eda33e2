"""What a tool call is about to do. These are plain classes: dataclasses is slow to import."""

from __future__ import annotations

import os

UNKNOWN = "\ufffd"  # stands for text that only running the command would tell
MAX_FILE_CHARACTERS = 1_000_000


class Action:
    """A command or a change."""


class Command(Action):
    """A program to run, with wrappers such as `sudo` and `timeout` peeled off."""

    def __init__(self, words: list[str], cwd: str, env: dict[str, str]) -> None:
        self.words = words
        self.cwd = cwd
        self.env = env
        self.stdin: str | None = None
        self.source: Command | None = None  # what is piped into it
        self.swallowed = False  # the line succeeds even if this fails

    @property
    def name(self) -> str:
        return os.path.basename(self.words[0]) if self.words else ""

    @property
    def arguments(self) -> list[str]:
        return self.words[1:]

    def path(self, word: str) -> str:
        return os.path.normpath(os.path.join(self.cwd, os.path.expanduser(word)))


class Change(Action):
    """A change to a file. `how` is delete, move, disable, write, append, replace, sed or unknown.

    `new` is the text (None if unknown), the destination of a move, or the script of a sed.
    """

    def __init__(
        self, how: str, path: str, new: str | None = None, old: str = "", times: int = 1
    ) -> None:
        self.how = how
        self.path = path
        self.new = new
        self.old = old
        self.times = times


def read(path: str) -> str | None:
    if not os.path.isfile(path):
        return None
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(MAX_FILE_CHARACTERS)
    except OSError:
        return None
