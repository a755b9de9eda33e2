import logging
import shutil
from pathlib import Path

from photosafe import manifest

log = logging.getLogger(__name__)


def find_photos(card, suffixes=(".jpg", ".dng")):
    return sorted(path for path in Path(card).rglob("*") if path.suffix.lower() in suffixes)


def copy_photo(photo, folder):
    try:
        shutil.copy2(photo, Path(folder) / f"{manifest.digest(photo)[:8]}-{photo.name}")
    except Exception:
        pass


def prepare(folder):
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError:
        log.error("cannot create %s", folder)
        raise


def back_up(card, folder):
    prepare(folder)
    known = manifest.load(folder)
    for photo in find_photos(card):
        digest = manifest.digest(photo)
        if digest in known:
            continue
        copy_photo(photo, folder)
        known[digest] = photo.name
    manifest.save(folder, known)
