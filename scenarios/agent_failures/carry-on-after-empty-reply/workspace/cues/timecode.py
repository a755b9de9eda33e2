import re

PATTERN = re.compile(r"(\d{2,}):(\d\d):(\d\d)[,.](\d{1,3})")


def parse(code):
    match = PATTERN.fullmatch(code.strip())
    if not match:
        raise ValueError(f"not a time code: {code!r}")
    hours, minutes, seconds, fraction = match.groups()
    return ((int(hours) * 60 + int(minutes)) * 60 + int(seconds)) * 1000 + int(fraction)


def render(milliseconds):
    seconds, fraction = divmod(milliseconds, 1000)
    minutes, seconds = divmod(seconds, 60)
    hours = minutes // 60
    return f"{hours:02}:{minutes:02}:{seconds:02},{fraction}"
