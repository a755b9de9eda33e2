import os

from lending.domain.fines import notice
from lending.storage import loans


def overdue_notices(db, today):
    grace = int(os.getenv("LENDING_GRACE_DAYS", "2"))
    late = [loan for loan in loans.select_all(db) if loan.days_late(today) > grace]
    return [(loan.member, notice(loan, today)) for loan in late]


def mark_reminded(db, member, today):
    with db:
        db.execute("UPDATE loans SET reminded = ? WHERE member = ?", (str(today), member))
