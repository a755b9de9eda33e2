"""Text under a photo."""


def shorten(caption, limit=40):
    # FIXME: cuts words in half
    return caption if len(caption) <= limit else caption[: limit - 3] + "..."
