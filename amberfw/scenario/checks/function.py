"""A check written in Python, in the scenario's hidden/checks.py."""

from typing import Literal

from pydantic import PositiveFloat

from amberfw.scenario.checks.base import BaseCheck, Share
from amberfw.scenario.scripts import load_function, within
from amberfw.scenario.work import Failed, Work

CHECKS_FILE = "checks.py"


class FunctionCheck(BaseCheck):
    kind: Literal["function"]
    seconds: PositiveFloat = 120

    @property
    def function(self) -> str:
        return self.id.replace("-", "_")

    def apply(self, work: Work) -> Share | None:
        function = load_function(work.hidden / CHECKS_FILE, self.function)
        share = within(self.seconds, lambda: function(work))
        if share is None or share == 1:
            return None
        if not (isinstance(share, int | float) and 0 <= share < 1):
            raise TypeError(f"{self.function} returned {share!r:.40}, not a share from 0 to 1")
        if not share:
            raise Failed("it does not hold")
        return Share(share, f"{share:.0%} of it holds")
