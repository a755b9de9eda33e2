from datetime import date

from lending.domain.loan import Loan


def is_out(db, tool):
    return db.execute("SELECT 1 FROM loans WHERE tool = ?", (tool,)).fetchone() is not None


def insert(db, loan):
    with db:
        db.execute("INSERT INTO loans VALUES (?, ?, ?, NULL)", (loan.tool, loan.member, str(loan.due)))


def select_all(db):
    rows = db.execute("SELECT tool, member, due FROM loans")
    return [Loan(tool, member, date.fromisoformat(due)) for tool, member, due in rows]
