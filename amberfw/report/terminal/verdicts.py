"""Whatever a comparison found, for the terminal."""

from collections.abc import Iterable

from rich.console import RenderableType

from amberfw.compare.judge import Result
from amberfw.compare.records import Against, Comparison
from amberfw.report.terminal.comparison import render_comparison
from amberfw.report.terminal.rankings import render_against, render_ranking


def render(result: Result) -> Iterable[RenderableType]:
    if isinstance(result, Comparison):
        return render_comparison(result)
    return render_against(result) if isinstance(result, Against) else render_ranking(result)
