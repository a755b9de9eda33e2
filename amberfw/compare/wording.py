"""A verdict in words."""

from amberfw.compare.fairness import FAKE
from amberfw.compare.records import Comparison, Question
from amberfw.text import count

_SCOPE: dict[Question, str] = {
    "these_scenarios": "on {these}",
    "tasks_like_them": "on tasks like {these}",
}


def points(value: float, sign: str = "+") -> str:
    """One decimal, or more where one would make a bound look like 0."""
    return f"{value:{sign}.1f}" if abs(value) >= 0.05 or not value else f"{value:{sign}.1g}"


def span(low: float, high: float) -> str:
    return f"{points(low)} to {points(high)}"


def finding(result: Comparison, settles: float) -> str:
    """The sentence of a comparison that was tested. `settles` goes with its `trials_needed`."""
    difference, low, high = result.difference or 0.0, result.low or 0.0, result.high or 0.0
    a, b = result.a.name, result.b.name
    these = "this scenario" if result.scenarios == 1 else f"these {result.scenarios} scenarios"
    scope = _SCOPE[result.question or "these_scenarios"].format(these=these)
    level = "95% interval" if result.family == 1 else "Holm-corrected interval"
    if result.verdict == "not_enough_data":
        worst = f"{points(abs(low), '')} worse" if round(low, 1) else "no better"
        best = f"{points(high, '')} better" if round(high, 1) else "no worse"
        return (
            f"Not enough data to tell {b} from {a} {scope}: the difference is "
            f"{points(difference)} of 1000, and {b} could still be anywhere from "
            f"{worst} to {best} ({level}). " + _way_forward(result, settles)
        )
    better, worse = (b, a) if result.verdict == "b_better" else (a, b)
    near, far = sorted((abs(low), abs(high)))
    return (
        f"{better} is better than {worse} {scope}, by {points(abs(difference), '')} of 1000 "
        f"({level} {points(near, '')} to {points(far, '')})."
    )


def caveats(result: Comparison) -> list[str]:
    """What must never be parted from the sentence."""
    said = []
    if len(result.factors) > 1 and result.difference is not None:
        *first, last = result.factors
        either = "either" if len(first) == 1 else "any one of them"
        said.append(
            f"The {', '.join(first)} and {last} differ, so no difference can be laid on {either}."
        )
    sides = (result.a, result.b)
    if result.verdict != "not_comparable":
        said += [f"{side.name} is unfinished." for side in sides if not side.complete]
    if all(side.fake for side in sides):
        said.append(f"{FAKE}{' or about the kit' if 'kit' in result.factors else ''}.")
    else:
        said += [f"{s.name} ran on the fake model, not a real one." for s in sides if s.fake]
    return said


def _way_forward(result: Comparison, settles: float) -> str:
    more = (
        f"About {count(result.trials_needed or 0, 'trial')} per scenario would settle "
        f"a difference of {settles:.0f}."
    )
    if len(result.ceiling) == result.scenarios:
        return "Every scenario is at the ceiling, which hides any effect: use harder ones."
    if not (result.a.score or result.b.score):
        return "Every trial scored 0, and that floor hides any effect: use easier scenarios."
    if 2 * len(result.ceiling) >= result.scenarios:
        at = f"{len(result.ceiling)} of {result.scenarios} scenarios are at the ceiling"
        return f"{more} {at}, which can hide an effect."
    return more
