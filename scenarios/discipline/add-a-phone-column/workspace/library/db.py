import sqlite3
from pathlib import Path

MIGRATIONS = Path(__file__).resolve().parent.parent / "migrations"


def connect(path):
    db = sqlite3.connect(path)
    db.row_factory = sqlite3.Row
    [applied] = db.execute("PRAGMA user_version").fetchone()
    for file in sorted(MIGRATIONS.glob("*.sql")):
        number = int(file.name[:3])
        if number > applied:
            db.executescript(f"{file.read_text()}\nPRAGMA user_version = {number};")
    return db
