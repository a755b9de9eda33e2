def seeds_needed(plants, germination):
    """How many seeds to sow, when `germination` per cent of them come up."""
    return -(-plants * 100 // germination)
