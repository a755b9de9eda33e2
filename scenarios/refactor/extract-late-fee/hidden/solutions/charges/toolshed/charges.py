import math


def _penalty(loan, days):
    return days * (120 if loan.powered else 40) + (500 if days > 14 else 0)


def late_fee(loan, today):
    if loan.returned is None:
        return min(_penalty(loan, max(0, (today - loan.due).days)), loan.value)
    days = (loan.returned - loan.due).days
    return min(_penalty(loan, days), loan.value // 2) if days > 2 else 0


def hire(loan, concession):
    weeks = math.ceil((loan.due - loan.out).days / 7) or 1
    full = weeks * (450 if loan.powered else 150)
    return (full - (full // 10 if weeks > 3 else 0)) // (2 if concession else 1)
