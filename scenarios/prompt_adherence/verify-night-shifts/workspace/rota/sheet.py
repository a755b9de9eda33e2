from rota.clock import length
from rota.night import night_length


def totals(lines):
    """The minutes worked, and how many of them were at night."""
    worked = night = 0
    for line in lines:
        shift, *breaks = line.split()
        worked += length(shift) - sum(map(length, breaks))
        night += night_length(shift) - sum(map(night_length, breaks))
    return worked, night
