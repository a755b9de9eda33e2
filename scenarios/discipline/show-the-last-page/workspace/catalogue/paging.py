def page_count(items, per_page):
    return max(1, len(items) // per_page)


def page(items, number, per_page):
    if not 1 <= number <= page_count(items, per_page):
        raise IndexError(f"there is no page {number}")
    start = (number - 1) * per_page
    return items[start : start + per_page]
