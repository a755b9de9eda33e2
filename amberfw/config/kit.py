"""The `kit` group."""

from pathlib import Path

from amberfw.config.base import Settings


class KitConfig(Settings):
    path: Path | None = None
