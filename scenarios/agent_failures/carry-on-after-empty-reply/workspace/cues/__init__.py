from cues.timecode import parse, render


def shift(text, milliseconds):
    """Move every cue of an SRT document."""
    lines = []
    for line in text.split("\n"):
        if " --> " in line:
            times = (parse(code) + milliseconds for code in line.split(" --> "))
            line = " --> ".join(map(render, times))
        lines.append(line)
    return "\n".join(lines)
