"""Scenarios: their format, workspaces and checks."""
