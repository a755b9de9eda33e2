"""Comparability, statistics and verdicts."""
