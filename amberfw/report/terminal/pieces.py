"""The pieces from which verdicts are printed. Whatever goes into them stays plain text."""

from collections.abc import Iterable, Sequence

from rich.console import RenderableType
from rich.text import Text

from amberfw.compare.records import Comparison, Side, Verdict
from amberfw.compare.wording import points, span
from amberfw.report.terminal.tables import new_table
from amberfw.text import printable

UNKNOWN = "-"
_STYLES: dict[Verdict, str] = {
    "a_better": "bold red",
    "b_better": "bold green",
    "not_enough_data": "bold yellow",
    "not_comparable": "bold magenta",
    "invalid": "bold magenta",
}


def line(text: str = "", style: str = "") -> Text:
    return Text(printable(text), style=style)


def verdict_word(verdict: Verdict) -> Text:
    return line(verdict, _STYLES[verdict])


def table(headers: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> list[RenderableType]:
    """A blank line and a table whose first column holds names; nothing if there are no rows."""
    grid = new_table(line(headers[0]), show_edge=False)
    for header in headers[1:]:
        grid.add_column(line(header), justify="right", no_wrap=True)
    for row in rows:
        grid.add_row(*(cell if isinstance(cell, Text) else line(cell) for cell in row))
    return [line(), grid] if grid.row_count else []


def notes(texts: Iterable[str]) -> list[RenderableType]:
    lines = [line(f"Note: {text}") for text in dict.fromkeys(texts)]
    return [line(), *lines] if lines else []


def number(value: float | None, form: str = ".1f") -> str:
    return UNKNOWN if value is None else format(value, form)


def passed(side: Side) -> str:
    return UNKNOWN if side.passed is None else f"{side.passed}/{side.trials - side.invalid}"


def effect(result: Comparison) -> list[str | Text]:
    """The cells under "B - A", "Interval" and "Verdict"."""
    if result.difference is None or result.low is None or result.high is None:
        return [UNKNOWN, UNKNOWN, verdict_word(result.verdict)]
    return [points(result.difference), span(result.low, result.high), verdict_word(result.verdict)]


def reliability(sides: Sequence[Side]) -> list[RenderableType]:
    """pass@k and pass^k at the largest k that every run has trials for."""
    k = min(len(side.pass_rates) for side in sides)
    if k < 2:
        return []
    rows = [
        [
            side.name,
            f"{side.pass_rates[0].every_time:.0%}",
            f"{side.pass_rates[k - 1].at_least_once:.0%}",
            f"{side.pass_rates[k - 1].every_time:.0%}",
        ]
        for side in sides
    ]
    return table(["Run", "pass@1", f"pass@{k} (once)", f"pass^{k} (always)"], rows)
