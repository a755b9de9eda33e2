from math import ceil


def timeline(segments, start=20):
    """For each segment: its minutes, and the temperatures before and after it."""
    rows, now = [], start
    for segment in segments:
        if segment.kind == "ramp":
            after = max(now, segment.target)
            minutes = ceil((after - now) * 60 / segment.rate)
        elif segment.kind == "cool":
            after = min(now, segment.target)
            minutes = ceil((now - after) * 60 / min(segment.rate or 150, 150))
        else:
            minutes = segment.minutes
            after = max(20, now - 4 * minutes) if segment.kind == "vent" else now
        rows.append((minutes, now, after))
        now = after
    return rows


def energy_kwh(segments, start=20):
    watt_hours = 0
    for segment, (minutes, before, after) in zip(segments, timeline(segments, start)):
        losses = (before + after) * minutes // 40
        if segment.kind == "ramp":
            watt_hours += losses + 14 * (after - before)
        elif segment.kind == "hold":
            watt_hours += losses
        elif segment.kind == "cool" and segment.rate and segment.rate < 150:
            watt_hours += losses // 3
    return round(watt_hours / 1000, 1)
