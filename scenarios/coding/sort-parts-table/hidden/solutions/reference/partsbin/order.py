"""Putting rows in order. A row is a dict from column name to text."""

import re


def pieces(cell):
    return [
        (0, int(digits)) if digits else (1, text.lower())
        for digits, text in re.findall(r"(\d+)|(\D+)", cell)
    ]


def sort_rows(rows, spec):
    """A new list of the rows, ordered by `spec`. The list passed in is left as it is."""
    result = list(rows)
    # Each pass is stable, so the most important column goes last.
    for name in reversed([name.strip() for name in spec.split(",")]):
        column = name.removeprefix("-")
        if any(column not in row for row in result):
            raise ValueError(f"no column named {column!r}")
        filled = [row for row in result if row[column].strip()]
        blank = [row for row in result if not row[column].strip()]
        filled.sort(key=lambda row: pieces(row[column]), reverse=name != column)
        result = filled + blank
    return result
