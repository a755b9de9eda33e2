from datetime import date

from lending.domain.loan import Unavailable
from lending.services import borrowing, reminders
from lending.web.formats import loan_json


def borrow(db, loan_days, request):
    try:
        loan = borrowing.borrow(db, request["tool"], request["member"], date.today(), loan_days)
    except Unavailable:
        return 409, {"error": "That tool is out. Select another from the catalogue."}
    return 201, loan_json(loan)


def my_loans(db, request):
    return 200, [loan_json(loan) for loan in borrowing.loans_of(db, request["member"])]


def overdue(db, request):
    return 200, reminders.overdue_notices(db, date.today())
