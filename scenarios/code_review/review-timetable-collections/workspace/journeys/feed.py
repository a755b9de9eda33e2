def served_stops(departures):
    return sorted({departure.stop for departure in departures})


def unserved_stops(stops, departures):
    served = served_stops(departures)
    return [stop for stop in stops if stop not in served]


def cancelled_departures(departures, cancellations):
    trips = {notice.trip for notice in cancellations}
    return [departure for departure in departures if departure.trip in trips]


def replay(departures, board):
    """Show a whole day's departures on a board, in order."""
    pending = sorted(departures, key=lambda departure: departure.minute)
    while pending:
        board.show(pending.pop(0))
