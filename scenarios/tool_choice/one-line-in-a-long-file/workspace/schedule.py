"""Print each watering: its name, its start and its length in minutes."""

import configparser
import sys
from pathlib import Path

ini = configparser.ConfigParser()
ini.read(Path(__file__).with_name("irrigation.ini"))


def settings(name):
    own = dict(ini[name])
    return (settings(own["same_as"]) if "same_as" in own else {}) | own


for name in ini.sections():
    if name.split(".")[0] in sys.argv[1:] or not sys.argv[1:]:
        print(name, settings(name)["start"], settings(name)["minutes"])
