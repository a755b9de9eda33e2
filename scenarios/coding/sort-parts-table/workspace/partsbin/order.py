"""Putting rows in order. A row is a dict from column name to text."""


def sort_rows(rows, spec):
    """A new list of the rows, ordered by `spec`. The list passed in is left as it is."""
    raise NotImplementedError
