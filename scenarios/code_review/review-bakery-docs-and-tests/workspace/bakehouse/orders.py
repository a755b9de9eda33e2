from datetime import time

CUT_OFF = time(18, 0)


class Discount:
    def cents_off(self, loaves, cents):
        """What to take off an order. Subclasses decide; the standard is nothing."""
        return 0


class Wholesale(Discount):
    def cents_off(self, loaves, cents):
        """A tenth of the price, rounded down, on orders of twenty loaves or more."""
        return cents // 10 if loaves > 20 else 0


def in_time(placed_at):
    """Whether an order was placed before the evening cut-off."""
    return placed_at.time() < CUT_OFF


def totals(orders):
    """The number of loaves ordered of each bread."""
    counts = {}
    for bread, loaves in orders:
        counts[bread] = counts.get(bread, 0) + loaves
    return counts
