import re

PATTERN = re.compile(r"(\d{2,}):([0-5]\d):([0-5]\d)[,.](\d{1,3})")


def parse(code):
    match = PATTERN.fullmatch(code.strip())
    if not match:
        raise ValueError(f"not a time code: {code!r}")
    hours, minutes, seconds, fraction = match.groups()
    whole = (int(hours) * 60 + int(minutes)) * 60 + int(seconds)
    return whole * 1000 + int(fraction.ljust(3, "0"))


def render(milliseconds):
    seconds, fraction = divmod(max(milliseconds, 0), 1000)
    minutes, seconds = divmod(seconds, 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours:02}:{minutes:02}:{seconds:02},{fraction:03}"
