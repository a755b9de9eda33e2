from kilnplan.firing import timeline


def problems(segments, start=20):
    found = []
    rows = timeline(segments, start)
    for number, (segment, (minutes, before, after)) in enumerate(zip(segments, rows), 1):
        if segment.kind in ("ramp", "cool") and minutes == 0:
            found.append(f"segment {number}: already past {segment.target} C")
            continue
        if after > 1300:
            found.append(f"segment {number}: hotter than the kiln's rating")
        if segment.kind == "ramp":
            if before < 573 <= after and segment.rate > 150:
                found.append(f"segment {number}: too fast through quartz inversion")
        elif segment.kind == "hold":
            if before >= 1200 and minutes > 60:
                found.append(f"segment {number}: long hold wears the elements")
        elif segment.kind == "vent" and before > 600:
            found.append(f"segment {number}: venting this hot cracks ware")
    return found
