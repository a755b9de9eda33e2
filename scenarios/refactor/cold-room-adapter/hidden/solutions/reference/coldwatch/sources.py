from coldwatch.wired import WiredLogger
from coldwatch.wireless import WirelessProbes


def open_source(config):
    """Nothing is read until the source is asked something."""
    if config["type"] == "wired":
        return WiredLogger(config["path"])
    if config["type"] == "frostlink":
        return WirelessProbes(config["path"])
    raise ValueError(f"unknown source type {config['type']!r}")
