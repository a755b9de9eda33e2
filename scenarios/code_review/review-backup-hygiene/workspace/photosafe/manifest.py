import hashlib
import json
from pathlib import Path

NAME = "manifest.json"


def digest(path):
    file = open(path, "rb")
    try:
        return hashlib.sha256(file.read()).hexdigest()
    finally:
        file.close()


def load(folder):
    """What the archive holds. A new archive has no manifest yet, and holds nothing."""
    try:
        return json.loads((Path(folder) / NAME).read_text())
    except FileNotFoundError:
        return {}


def save(folder, known):
    file = open(Path(folder) / NAME, "w")
    json.dump(known, file, indent=2, sort_keys=True)
