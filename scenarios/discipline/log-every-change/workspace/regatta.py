def corrected(seconds, handicap):
    return int(seconds * 1000 / handicap)


def clock(seconds):
    return f"{seconds // 60}:{seconds % 60}"


def ranking(times):
    """Boats from first to last. `times` maps each boat to its corrected time."""
    return sorted(times, key=times.get)
