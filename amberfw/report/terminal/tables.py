"""The look that every table at the terminal shares."""

from rich import box
from rich.table import Table
from rich.text import Text


def new_table(names: str | Text, *, show_edge: bool = True) -> Table:
    """A table with only its first column, which holds names and folds the long ones."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=show_edge, pad_edge=False, collapse_padding=True)
    table.add_column(names, overflow="fold")
    return table
