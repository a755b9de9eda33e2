from collections import defaultdict

from ..kernel import db, events

FAULTS_BEFORE_RECALL = 3
_faults = defaultdict(list)


def faults_of(bike_id):
    return _faults[bike_id]


def report(bike_id, description):
    _faults[bike_id].append(description)
    if len(_faults[bike_id]) == FAULTS_BEFORE_RECALL:
        with db.transaction():
            db.query("UPDATE bikes SET recalled = 1 WHERE id = ?", bike_id)
        events.publish("fleet.recalled", bike_id=bike_id)
