def timeline(segments, start=20):
    """For each segment: its minutes, and the temperatures before and after it."""
    rows, now = [], start
    for segment in segments:
        minutes, after = segment.run(now)
        rows.append((minutes, now, after))
        now = after
    return rows


def energy_kwh(segments, start=20):
    rows = timeline(segments, start)
    return round(sum(segment.watt_hours(*row) for segment, row in zip(segments, rows)) / 1000, 1)
