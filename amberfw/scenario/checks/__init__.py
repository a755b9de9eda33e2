"""The kinds of check that a scenario can state."""
