from bikeshare.billing import api as prices
from bikeshare.riders import api as riders

from ..fleet import stations


def open_docks(dock_ids):
    return [dock_id for dock_id in dock_ids if dock_id not in stations.closed()]


def preview(rider_id, dock_ids):
    free = "free-unlock" in riders.perks(rider_id)
    return {"docks": open_docks(dock_ids), "unlock_cents": 0 if free else prices.unlock_fee()}
