from lending.domain.loan import Loan

CENTS_A_DAY = 50
MOST_CENTS = 2000


def fine(loan: Loan, today):
    return min(loan.days_late(today) * CENTS_A_DAY, MOST_CENTS)


def notice(loan: Loan, today):
    from lending.web.formats import euros

    return f"{loan.tool} was due on {loan.due}. You owe {euros(fine(loan, today))}."
