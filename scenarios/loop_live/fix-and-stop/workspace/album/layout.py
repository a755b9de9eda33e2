"""Where photos go in a book."""

MARGIN_MM = 12


def pages_needed(photos, per_page):
    if per_page < 1:
        raise ValueError("a page holds at least one photo")
    return photos // per_page


def printable_width(page_mm):
    # TODO: there is a margin on both sides
    return page_mm - MARGIN_MM


def is_landscape(width, height):
    if width > height:
        return True
    else:
        return False
