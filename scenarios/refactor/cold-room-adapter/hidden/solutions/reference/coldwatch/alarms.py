def excursions(source, room, first, last, limit):
    """The first and last minute of each unbroken run of readings above `limit`."""
    runs, above = [], False
    for minute, celsius in source.readings(room, first, last):
        if celsius > limit:
            start = runs.pop()[0] if above else minute
            runs.append((start, minute))
        above = celsius > limit
    return runs
