"""The `tracking` group."""

from typing import Literal

from amberfw.config.base import Settings


class TrackingConfig(Settings):
    backend: Literal["mlflow", "none"]
