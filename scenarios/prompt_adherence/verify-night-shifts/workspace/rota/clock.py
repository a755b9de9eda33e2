def minute_of(text):
    hours, minutes = text.split(":")
    return int(hours) * 60 + int(minutes)


def span(text):
    """The start and end of `HH:MM-HH:MM`, in minutes since midnight."""
    start, end = text.split("-")
    return minute_of(start), minute_of(end)


def length(text):
    start, end = span(text)
    return end - start
