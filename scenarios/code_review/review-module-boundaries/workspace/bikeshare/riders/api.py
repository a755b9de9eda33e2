from bikeshare.riders import accounts


def may_ride(rider_id):
    return not accounts.is_suspended(rider_id)


def pass_kind(rider_id):
    return accounts.current_pass(rider_id)


def perks(rider_id):
    return accounts.PERKS[accounts.current_pass(rider_id)]
