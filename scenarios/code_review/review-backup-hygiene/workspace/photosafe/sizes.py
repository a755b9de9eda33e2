UNITS = ("B", "KiB", "MiB", "GiB")


def human(size):
    for unit in UNITS:
        if size < 1024:
            return f"{size:.0f} {unit}"
        size /= 1024
    return f"{size:.0f} TiB"


def summary(count, size):
    if count == 0:
        return "nothing new"
    return f"{count} photos, {human(size)}"
