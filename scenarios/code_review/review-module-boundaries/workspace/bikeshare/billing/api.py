from bikeshare.billing import charging


def owed(rider_id):
    return charging.debt(rider_id)


def unlock_fee():
    return charging.UNLOCK_CENTS
