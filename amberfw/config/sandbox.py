"""The `sandbox` group."""

from typing import Literal

from pydantic import Field, PositiveFloat

from amberfw.config.base import Settings


class SandboxConfig(Settings):
    backend: Literal["auto", "bubblewrap", "landlock", "seatbelt", "none"] = "auto"
    memory_mb: int = Field(4096, ge=32)
    processes: int = Field(1024, ge=8, le=1_000_000)  # threads count too
    disk_mb: int = Field(1024, ge=1, le=2**30)
    output_mb: PositiveFloat = 32  # of one command, or of a background process between two polls
    read_mb: PositiveFloat = 16  # the largest file that `read` returns
