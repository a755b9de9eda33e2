from datetime import date, datetime, timedelta


def parse_day(text):
    """Guess the format. 03/04/2024 is read as the third of April."""
    for layout in ("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y"):
        try:
            return datetime.strptime(text, layout).date()
        except ValueError:
            continue
    raise ValueError(f"not a day: {text!r}")


def week_start(day):
    return day - timedelta(days=day.weekday())


def season_start(year):
    return date(int(year), 3, 1)
