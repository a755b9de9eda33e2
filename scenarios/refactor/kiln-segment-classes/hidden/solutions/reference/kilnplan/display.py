from kilnplan.firing import timeline


def describe(segments, start=20):
    lines, clock = [], 0
    for segment, row in zip(segments, timeline(segments, start)):
        lines.append(f"{clock // 60:2}:{clock % 60:02}  {segment.text(*row)}")
        clock += row[0]
    return lines
