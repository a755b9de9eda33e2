"""The CI gate: it passes only on a comparison that was really made."""

from amberfw.compare.records import Comparison
from amberfw.compare.wording import points


def why_gate_fails(result: Comparison, max_drop: float | None = None) -> str | None:
    """A is the baseline. `max_drop` asks for proof that B is at most so many points worse."""
    a, b = result.a.name, result.b.name
    if result.low is None:
        return f"the verdict on {b} is {result.verdict}, so a regression cannot be ruled out."
    for side in (result.a, result.b):
        if not side.complete:
            return f"{side.name} is unfinished, so a regression cannot be ruled out."
    if max_drop is None:
        return f"{b} is worse than {a}." if result.verdict == "a_better" else None
    if result.low < -max_drop:
        return f"{b} could be {points(-result.low, '')} worse than {a}; {max_drop:g} is allowed."
    return None
