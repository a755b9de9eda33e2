"""Trials, runs and sweeps."""
