import sqlite3
from contextlib import contextmanager

_connection = sqlite3.connect("bikeshare.db")


def query(sql, *parameters):
    return _connection.execute(sql, parameters).fetchall()


@contextmanager
def transaction():
    """Commits when the block ends. Yields a list of callables to be run after the commit."""
    afterwards = []
    with _connection:
        yield afterwards
    for action in afterwards:
        action()
