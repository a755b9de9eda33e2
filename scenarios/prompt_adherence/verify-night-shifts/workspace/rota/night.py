from rota.clock import span

NIGHT_STARTS, NIGHT_ENDS = 22 * 60, 5 * 60


def night_length(text):
    start, end = span(text)
    return max(0, min(end, NIGHT_ENDS) - start) + max(0, end - max(start, NIGHT_STARTS))
