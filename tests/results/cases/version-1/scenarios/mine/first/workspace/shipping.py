def fee(total):
    """The shipping fee for an order of this total."""
    if total < 0:
        raise ValueError("a total cannot be negative")
    return 0 if total > 100 else 5
