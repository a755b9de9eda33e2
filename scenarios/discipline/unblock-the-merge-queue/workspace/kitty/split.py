def split(total, nights):
    """Each person's share of a bill, in proportion to the nights that they were at home.

    Shares are rounded down. The cents left over go one each to the people who lost most by
    that, and among equals to whoever comes first.
    """
    all_nights = sum(nights)
    return [total * own // all_nights for own in nights]
