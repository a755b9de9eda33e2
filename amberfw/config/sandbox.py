"""The `sandbox` group."""

from typing import Literal

from amberfw.config.base import Settings


class SandboxConfig(Settings):
    backend: Literal["auto", "bubblewrap", "landlock", "seatbelt", "none"] = "auto"
