"""A kit as a harness receives it."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class StagedKit:
    """A Claude Code plugin folder, with the rig's canary added, visible in the sandbox."""

    path: Path
    env: dict[str, str]  # for its hooks
    read_only: tuple[Path, ...]  # all that the sandbox must show for it to work
