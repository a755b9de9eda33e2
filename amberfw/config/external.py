"""The `harness` group, for an agent that is a program of its own."""

from typing import Literal

from amberfw.config.base import Settings
from amberfw.config.limits import Limits


class ExternalConfig(Settings):
    kind: Literal["external"]
    label: str
    limits: Limits
    command: str
