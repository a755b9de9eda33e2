from bikeshare.kernel import db

_closed = set()


def closed():
    return _closed


def close(dock_id):
    _closed.add(dock_id)


def undock(bike_id):
    db.query("UPDATE bikes SET dock_id = NULL WHERE id = ?", bike_id)


def dock(bike_id, dock_id):
    db.query("UPDATE bikes SET dock_id = ?, trips = trips + 1 WHERE id = ?", dock_id, bike_id)


def idle_docks(since):
    rows = db.query(
        "SELECT d.id FROM docks d"
        " LEFT JOIN dock_visits v ON v.dock_id = d.id AND v.at >= ?"
        " WHERE v.dock_id IS NULL",
        since,
    )
    return [dock_id for (dock_id,) in rows]
