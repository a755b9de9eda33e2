from readback.align import align


def mark_up(script, take):
    """The script, with what the narrator skipped and added."""
    out = []
    next_i = next_j = 0
    for i, j in [*align(script, take), (len(script), len(take))]:
        if i > next_i:
            out.append("[-" + " ".join(script[next_i:i]) + "-]")
        if j > next_j:
            out.append("{+" + " ".join(take[next_j:j]) + "+}")
        out.extend(script[i : i + 1])
        next_i, next_j = i + 1, j + 1
    return " ".join(out)
