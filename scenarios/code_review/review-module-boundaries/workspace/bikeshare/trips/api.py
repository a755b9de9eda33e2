from bikeshare.trips import journeys, planning


def start(rider_id, bike_id, now):
    journeys.start(rider_id, bike_id, now)


def finish(trip_id, dock_id, now):
    journeys.finish(trip_id, dock_id, now)


def preview(rider_id, dock_ids):
    return planning.preview(rider_id, dock_ids)
