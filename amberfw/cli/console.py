"""The terminal. Nothing printed here is read as markup."""

from rich.console import Console

from amberfw.text import printable

out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True)
if not out.is_terminal:
    out.width = 1000  # a log or a pipe has no edge for a table to fold at


def say(text: str = "") -> None:
    out.print(printable(text), soft_wrap=True)


def warn(text: str) -> None:
    err.print(printable(text), soft_wrap=True)
