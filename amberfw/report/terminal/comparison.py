"""A comparison of two runs, for the terminal."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.text import Text

from amberfw.compare.fairness import CONTROL_THRESHOLD
from amberfw.compare.records import Change, Comparison, KitReport, Part, Side
from amberfw.compare.wording import points, span
from amberfw.report.terminal.pieces import (
    UNKNOWN,
    line,
    notes,
    number,
    passed,
    reliability,
    table,
    verdict_word,
)
from amberfw.text import one_line

MOST_MOVED = 5
MOST_CLAIMS = 5
_FORMS = {"tokens": ",.0f", "cost": ".4f"}


def render_comparison(result: Comparison) -> Iterator[RenderableType]:
    """The evidence, then the verdict: it is what stays on the screen."""
    sides = {"A": result.a, "B": result.b}
    yield from table(
        ["Run", "Score", "Passed", "Invalid"],
        [
            [f"{letter}: {side.name}", number(side.score), passed(side), str(side.invalid)]
            for letter, side in sides.items()
        ],
    )
    yield from reliability([result.a, result.b])
    yield from _parts("Suite", result.suites, 1000)
    yield from _parts("Sub-score", result.sub_scores, 100)
    yield from table(
        ["Moved most (of 100)", "A", "B", "B - A"],
        [
            [each.name, number(each.a), number(each.b), points((each.b or 0) - (each.a or 0))]
            for each in result.moved[:MOST_MOVED]
        ],
    )
    if result.kit:
        yield from _checks(result.kit, result.ceiling)
        yield from _hooks(result.kit, result.a, result.b)
    yield from table(
        ["Per trial", "A", "B", "B / A"],
        [
            [
                each.name,
                *(number(value, _FORMS.get(each.name, ".2f")) for value in (each.a, each.b)),
                number(each.ratio, ".2f"),
            ]
            for each in result.ratios
            if each.a is not None or each.b is not None
        ],
    )
    yield from notes(result.notes)
    yield line()
    yield from _verdict(result)


def cost_ratios(result: Comparison) -> str:
    ratios = {each.name: each.ratio for each in result.ratios}
    words = {"tokens": "tokens", "seconds": "time", "cost": "cost"}
    return ", ".join(
        f"{word} {'unknown' if ratios.get(name) is None else f'x{ratios[name]:.2f}'}"
        for name, word in words.items()
    )


def _verdict(result: Comparison) -> Iterator[Text]:
    headline = Text.assemble("Verdict: ", verdict_word(result.verdict))
    if result.difference is not None and result.low is not None and result.high is not None:
        figures = f"{points(result.difference)}, {span(result.low, result.high)}"
        headline.append(f" (B - A = {figures}, p = {result.p:.2g})")
    yield headline
    yield line(result.sentence)
    if wider := result.tasks_like_them:
        shown = "no direction shows" if wider.verdict == "not_enough_data" else "a direction shows"
        yield line(f"On other tasks like these, {shown} ({span(wider.low, wider.high)}).")
    if result.ratios:
        yield line(f"B against A: {cost_ratios(result)}.")
    if result.ceiling or (result.kit and result.scenarios):
        yield line(f"Scenarios at the ceiling: {len(result.ceiling)} of {result.scenarios}.")


def _parts(title: str, parts: Sequence[Part], scale: int) -> list[RenderableType]:
    shown = {"a_better": "A", "b_better": "B"}
    return table(
        [f"{title} (of {scale})", "A", "B", "B - A", "Interval (Holm)", "Better"],
        [
            [
                part.name,
                number(part.a),
                number(part.b),
                points(part.difference),
                "too few trials"
                if part.high - part.low == 2 * scale
                else span(part.low, part.high),
                shown.get(part.verdict, "?"),
            ]
            for part in parts
        ],
    )


def _checks(kit: KitReport, ceiling: Sequence[str]) -> list[RenderableType]:
    def row(name: Text, share: Change) -> list[str | Text]:
        return [name, number(share.a, ".0%"), number(share.b, ".0%")]

    rows = []
    for scenario in kit.scenarios:
        mark = " (at the ceiling)" if scenario.name in ceiling else ""
        rows.append(row(line(scenario.name + mark, "bold"), scenario))
        rows += [row(line(f"  {check.name}"), check) for check in scenario.checks]
    return table(["Checks held", "A", "B"], rows)


def _hooks(kit: KitReport, a: Side, b: Side) -> list[RenderableType]:
    def control(side: Side) -> str:
        return f"{side.control.followed}/{side.control.trials}" if side.control else UNKNOWN

    arms = (kit.a, kit.b)
    claims = list(dict.fromkeys([*kit.b.false_claims, *kit.a.false_claims]))[:MOST_CLAIMS]
    return table(
        ["Kit", "A", "B"],
        [
            [f"positive control (a kit needs {CONTROL_THRESHOLD:.0%})", control(a), control(b)],
            ["denials", *(str(arm.denials) for arm in arms)],
            ["stops sent back", *(str(arm.stops_sent_back) for arm in arms)],
            ["hook errors", *(str(arm.hook_errors) for arm in arms)],
            ["false claims", *(str(sum(arm.false_claims.values())) for arm in arms)],
            *(
                [f"  {one_line(claim, 60)}", *(str(arm.false_claims.get(claim, 0)) for arm in arms)]
                for claim in claims
            ),
        ],
    )
