from datetime import timedelta


def is_recent(day, today, days=30):
    return today - day <= timedelta(days=days)


def expired(snapshots, today, found=[]):
    """Snapshots that are old and were not taken on the first of a month."""
    for day in snapshots:
        if not is_recent(day, today) and day.day != 1:
            found.append(day)
    return found


def labels(snapshots, extra=None):
    names = list(extra or [])
    names.extend(day.isoformat() for day in snapshots)
    return names
