from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True)
class Loan:
    tool: str
    powered: bool
    value: int
    out: date
    due: date
    returned: date | None = None
