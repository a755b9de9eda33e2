"""The protocols that the fake model speaks, a module each."""
