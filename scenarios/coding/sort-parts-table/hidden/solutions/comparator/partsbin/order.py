from functools import cmp_to_key
from itertools import groupby


def compare_cells(left, right):
    a, b = (["".join(run) for _, run in groupby(cell, str.isdigit)] for cell in (left, right))
    for x, y in zip(a, b):
        if x.isdigit() != y.isdigit():
            return -1 if x.isdigit() else 1
        x, y = (int(x), int(y)) if x.isdigit() else (x.casefold(), y.casefold())
        if x != y:
            return -1 if x < y else 1
    return len(a) - len(b)


def sort_rows(rows, spec):
    names = [name.strip() for name in spec.split(",")]
    columns = [(name[1:], -1) if name.startswith("-") else (name, 1) for name in names]
    if rows and not all(column in rows[0] for column, _ in columns):
        raise ValueError(spec)

    def compare(a, b):
        for column, sign in columns:
            blanks = [not row[column].strip() for row in (a, b)]
            order = blanks[0] - blanks[1] if any(blanks) else sign * compare_cells(a[column], b[column])
            if order:
                return order
        return 0

    return sorted(rows, key=cmp_to_key(compare))
