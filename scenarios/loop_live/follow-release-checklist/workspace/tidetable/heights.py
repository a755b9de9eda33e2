"""Water height between a low and a high tide."""

import math


def height_at(low, high, share):
    """The height in metres when `share` (0 to 1) of the rise's time has passed."""
    if not 0 <= share <= 1:
        raise ValueError("share must be between 0 and 1")
    return low + (high - low) * (1 - math.cos(math.pi * share)) / 2


def in_feet(metres):
    return metres / 0.3048
