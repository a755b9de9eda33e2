"""What a check of the set-up found."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["ok", "info", "warning", "failed", "skipped"]


@dataclass(frozen=True)
class Finding:
    subject: str
    status: Status
    text: str  # of a warning or a failure: the cause, then the fix
