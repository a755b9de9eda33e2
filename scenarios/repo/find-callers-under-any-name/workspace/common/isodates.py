from datetime import date


def parse_day(text):
    return date.fromisoformat(text.strip())
