"""Runs and verdicts as rich tables and lines."""
