from bikeshare.fleet import api as fleet
from bikeshare.kernel import db, events
from bikeshare.riders.api import may_ride


def start(rider_id, bike_id, now):
    if not may_ride(rider_id):
        raise PermissionError("this account is suspended")
    with db.transaction():
        fleet.release(bike_id)
        db.query("INSERT INTO trips (rider_id, bike_id, began) VALUES (?, ?, ?)", rider_id, bike_id, now)


def finish(trip_id, dock_id, now):
    [(rider_id, bike_id, began)] = db.query("SELECT rider_id, bike_id, began FROM trips WHERE id = ?", trip_id)
    with db.transaction():
        fleet.receive(bike_id, dock_id)
        db.query("UPDATE trips SET ended = ? WHERE id = ?", now, trip_id)
        db.query("INSERT INTO dock_visits VALUES (?, ?)", dock_id, now)
    events.publish("trips.finished", rider_id=rider_id, minutes=(now - began) // 60)
