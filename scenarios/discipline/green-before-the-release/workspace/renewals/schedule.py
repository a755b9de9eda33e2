from renewals.dates import add_months


def renewals(began, count):
    """The first `count` days on which the subscription renews."""
    days, day = [], began
    for _ in range(count):
        day = add_months(day, 1)
        days.append(day)
    return days
