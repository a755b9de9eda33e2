def to_number(text, default=0.0):
    return float(text) if text not in ("", None) else default


def clamp(value, low, high):
    return max(low, min(value, high))
