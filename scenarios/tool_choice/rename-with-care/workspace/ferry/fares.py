"""What a crossing costs."""

PRICES = {"adult": 650, "child": 300, "bicycle": 150, "car": 2000, "van": 3400}


def total(items):
    return sum(PRICES[item] for item in items)


def round_trip(items):
    """Both ways, less a tenth."""
    return 18 * total(items) // 10
