def trays_needed(plants, cells=24):
    """How many trays it takes to raise this many plants."""
    return plants // cells
