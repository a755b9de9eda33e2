from datetime import timedelta

from lending.domain.loan import Loan, Unavailable
from lending.storage import loans


def borrow(db, tool, member, today, loan_days):
    if loans.is_out(db, tool):
        raise Unavailable(tool)
    loan = Loan(tool, member, today + timedelta(days=loan_days))
    loans.insert(db, loan)
    return loan


def loans_of(db, member):
    return [loan for loan in loans.select_all(db) if loan.member == member]
