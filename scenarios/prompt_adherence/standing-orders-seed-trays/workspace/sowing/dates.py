from datetime import timedelta


def sow_by(last_frost, weeks_indoors):
    """The last day to sow a crop that goes outside after the frosts."""
    return last_frost - timedelta(weeks=weeks_indoors)
