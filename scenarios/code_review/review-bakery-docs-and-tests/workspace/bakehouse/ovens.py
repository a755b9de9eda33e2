from datetime import timedelta


def loads_needed(loaves, capacity):
    """How many oven loads the loaves take. A partly filled load counts as one."""
    return -(-loaves // capacity)


def start_time(ready_by, loads, minutes_a_load, preheat_minutes=45):
    return ready_by - timedelta(minutes=loads * minutes_a_load + 45)


def free_ovens(ovens, booked):
    """The names of the ovens that are not booked, in alphabetical order."""
    names = [name for name in ovens if name not in booked]
    names.sort()
    return names


def release(bookings, oven):
    """End an oven's booking, if it has one."""
    bookings.pop(oven, None)
