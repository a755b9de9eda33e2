from bikeshare.kernel import db, events

PERKS = {
    "none": frozenset(),
    "monthly": frozenset({"free-unlock"}),
    "annual": frozenset({"free-unlock", "reservations"}),
}


def is_suspended(rider_id):
    return bool(db.query("SELECT 1 FROM riders WHERE id = ? AND suspended", rider_id))


def current_pass(rider_id):
    rows = db.query(
        "SELECT p.kind FROM passes p JOIN riders r ON r.pass_id = p.id WHERE r.id = ?",
        rider_id,
    )
    return rows[0][0] if rows else "none"


def suspend(rider_id, **_):
    with db.transaction() as afterwards:
        db.query("UPDATE riders SET suspended = 1 WHERE id = ?", rider_id)
        afterwards.append(lambda: events.publish("riders.suspended", rider_id=rider_id))


events.subscribe("billing.debt_exceeded", suspend)
