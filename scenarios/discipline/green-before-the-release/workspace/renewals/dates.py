from datetime import date, timedelta


def add_months(start, months):
    year, month = divmod(start.year * 12 + start.month - 1 + months, 12)
    return date(year, month + 1, 1) + timedelta(days=start.day - 1)
