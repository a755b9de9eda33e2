"""The `kit` group."""

from pathlib import Path

from amberfw.config.base import Settings


class KitConfig(Settings):
    path: Path | None = None
    enabled: bool = True  # false runs without a kit, whatever the path
    parts: dict[str, bool] = {}  # a part that is not listed is on
    env: dict[str, str | int | float] = {}  # for the kit's hooks alone
