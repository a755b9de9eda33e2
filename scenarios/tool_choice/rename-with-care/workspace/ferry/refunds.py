"""What comes back when a booking is cancelled."""

from ferry.fares import total as paid_for


def refund(items, hours_before):
    total = paid_for(items)
    if hours_before >= 48:
        return total
    return total // 2 if hours_before >= 24 else 0
