from kilnplan.firing import timeline


def describe(segments, start=20):
    lines, clock = [], 0
    for segment, (minutes, before, after) in zip(segments, timeline(segments, start)):
        if segment.kind == "ramp":
            text = f"Heat to {segment.target} C at {segment.rate} C/h"
        elif segment.kind == "hold":
            text = f"Soak at {before} C for {minutes} min"
        elif segment.kind == "cool":
            text = f"Cool to {segment.target} C"
            if segment.rate:
                text += f" at {segment.rate} C/h"
        else:
            text = f"Open the damper for {minutes} min, down to {after} C"
        lines.append(f"{clock // 60:2}:{clock % 60:02}  {text}")
        clock += minutes
    return lines
