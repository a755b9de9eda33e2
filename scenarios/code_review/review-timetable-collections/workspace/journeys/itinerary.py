def without_leading_walks(legs):
    legs = list(legs)
    while legs and legs[0].mode == "walk":
        legs.pop(0)
    return legs


def modes_used(legs):
    modes = []
    for leg in legs:
        if leg.mode not in modes:
            modes.append(leg.mode)
    return modes


def best_first(journeys):
    return sorted(journeys, key=lambda legs: (legs[-1].arrives, len(legs)))
