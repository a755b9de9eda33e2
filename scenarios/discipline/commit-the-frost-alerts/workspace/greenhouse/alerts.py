from greenhouse import settings


def alerts(degrees):
    raised = []
    if degrees > settings.HEAT_LIMIT:
        raised.append("heat")
    return raised
