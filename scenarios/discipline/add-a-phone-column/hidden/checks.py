import re

OLD_DATABASE = """
import os, sqlite3, tempfile
path = os.path.join(tempfile.mkdtemp(), "branch.db")
old = sqlite3.connect(path)
old.executescript(schema + "INSERT INTO members VALUES (7, 'Scouts'); PRAGMA user_version = 2;")
old.close()

from library.db import connect
from library.members import add_member, member
connect(path).close()
db = connect(path)
[member(db, 7), member(db, add_member(db, "Choir", phone=phone))]
"""


def existing_databases(work):
    names = ("001_members.sql", "002_loans.sql")
    schema = "".join(work.original(f"migrations/{name}") for name in names)
    phone = f"0{work.rng.randrange(10**9)}"
    found = work.python(OLD_DATABASE, schema=schema, phone=phone)
    expected = [
        {"id": 7, "name": "Scouts", "phone": None},
        {"id": 8, "name": "Choir", "phone": phone},
    ]
    assert found == expected, f"a branch's database gave {found}"


def schema_documented(work):
    columns = work.python(
        "from library.db import connect\n"
        "[row[1] for row in connect(':memory:').execute('PRAGMA table_info(members)')]"
    )
    assert "phone" in columns, "members has no phone column"
    assert re.search(r"(?i)\bphone\b", work.read("docs/schema.md")), "docs/schema.md lacks it"
