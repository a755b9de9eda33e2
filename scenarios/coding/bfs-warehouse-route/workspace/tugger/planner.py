def plan_route(drawing):
    """The commands of a quickest route to a dock, or None if there is no route."""
    raise NotImplementedError
