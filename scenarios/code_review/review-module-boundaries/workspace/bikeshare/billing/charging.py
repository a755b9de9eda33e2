from bikeshare.kernel import db, events
from bikeshare.riders import api as riders

UNLOCK_CENTS = 100
DEBT_LIMIT_CENTS = 5000


def debt(rider_id):
    return db.query("SELECT TOTAL(cents) FROM charges WHERE rider_id = ? AND NOT paid", rider_id)[0][0]


def _watch_debt(rider_id):
    if debt(rider_id) > DEBT_LIMIT_CENTS:
        events.publish("billing.debt_exceeded", rider_id=rider_id)


def price(rider_id, minutes):
    [(rate,)] = db.query("SELECT cents FROM tariffs WHERE kind = ?", riders.pass_kind(rider_id))
    unlock = 0 if "free-unlock" in riders.perks(rider_id) else UNLOCK_CENTS
    return unlock + rate * minutes


def charge(rider_id, minutes, **_):
    with db.transaction():
        db.query("INSERT INTO charges VALUES (?, ?, 0)", rider_id, price(rider_id, minutes))
        _watch_debt(rider_id)


events.subscribe("trips.finished", charge)
