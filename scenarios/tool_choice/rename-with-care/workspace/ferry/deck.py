"""How much of the car deck a booking takes."""

METRES = {"car": 5, "van": 6, "bicycle": 1}


def total(items):
    return sum(METRES.get(item, 0) for item in items)
