"""The run folder: its records, and reading and writing it."""
