from kilnplan.firing import timeline


def problems(segments, start=20):
    return [
        f"segment {number}: {problem}"
        for number, (segment, row) in enumerate(zip(segments, timeline(segments, start)), 1)
        for problem in segment.problems(*row)
    ]
