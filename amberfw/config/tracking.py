"""The `tracking` group."""

from typing import Literal

from pydantic import PositiveFloat

from amberfw.config.base import Settings

PATIENCE_SECONDS = 15.0


class TrackingConfig(Settings):
    backend: Literal["mlflow", "none"]
    patience_seconds: PositiveFloat = PATIENCE_SECONDS
