"""Finding what would spoil a run, before it starts."""
