from ferryfares.table import FARES


def fare(route, ticket):
    return FARES[route][ticket]
