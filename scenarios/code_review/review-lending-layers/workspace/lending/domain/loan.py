from dataclasses import dataclass
from datetime import date


class Unavailable(Exception):
    """The tool is out, and the member should select another from the shelf."""


@dataclass(frozen=True)
class Loan:
    tool: str
    member: str
    due: date

    def days_late(self, today):
        return max((today - self.due).days, 0)
