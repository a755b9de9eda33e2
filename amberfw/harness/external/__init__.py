"""Agents that are programs of their own, run in the sandbox behind the proxy."""
