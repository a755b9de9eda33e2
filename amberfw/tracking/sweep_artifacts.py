"""What a sweep found, as artifacts of its parent run: the verdicts and the report."""

import io
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from rich.console import Console

from amberfw.compare.judge import Result, judge_sweep
from amberfw.compare.records import FORMAT_VERSION, Against, Comparison
from amberfw.report.terminal.verdicts import render
from amberfw.report.write import write_report
from amberfw.results.folder import RunFolder
from amberfw.tracking.connection import Connection

MOST_SENTENCES = 6


def log_findings(
    connection: Connection, parent: str, runs: Sequence[RunFolder], baselines: Mapping[Path, Path]
) -> list[str]:
    """Returns the verdicts in sentences, the clearest first."""
    with tempfile.TemporaryDirectory(prefix="amberfw-report-") as folder:
        write_report(list(runs), Path(folder))
        connection.client.log_artifacts(parent, folder, "report")
    results = list(judge_sweep([run.path for run in runs], baselines))
    if not results:
        return []
    text = io.StringIO()
    console = Console(file=text, width=120, markup=False, emoji=False, color_system=None)
    for result in results:
        for piece in render(result):
            console.print(piece)
    dumped = [result.model_dump(mode="json") for result in results]
    document = {"format_version": FORMAT_VERSION, "results": dumped}
    connection.client.log_dict(parent, document, "verdicts.json")
    connection.client.log_text(parent, text.getvalue(), "verdicts.txt")
    pairs = [pair for result in results for pair in _pairs(result)]
    pairs.sort(key=lambda pair: pair.verdict not in ("a_better", "b_better"))
    sentences = [pair.sentence for pair in pairs] if len(pairs) <= MOST_SENTENCES else []
    return [*sentences, "The verdicts and their caveats are in the artifact verdicts.txt."]


def _pairs(result: Result) -> list[Comparison]:
    if isinstance(result, Comparison):
        return [result]
    if isinstance(result, Against):
        return result.comparisons
    return result.kit_effects or [pair for group in result.groups for pair in group.pairs]
