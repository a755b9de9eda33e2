import os
from configparser import ConfigParser
from functools import cache
from pathlib import Path

CONFIG = Path(__file__).resolve().parents[2] / "config"


@cache
def load():
    settings = ConfigParser()
    for folder in ("base", os.environ.get("PORTAL_ENV", "staging")):
        settings.read(sorted((CONFIG / folder).glob("*.ini")))
    return settings
