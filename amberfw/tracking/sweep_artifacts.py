"""What a sweep found, as artifacts of its parent run: the verdicts and the report."""

import io
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from rich.console import Console, RenderableType

from amberfw.compare.judge import Result, judge, load_runs
from amberfw.compare.records import FORMAT_VERSION, Against, Comparison
from amberfw.report.verdict_rankings import render_against, render_ranking
from amberfw.report.verdicts import render_comparison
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
    results = _judge([run.path for run in runs], baselines)
    if not results:
        return []
    text, pairs = io.StringIO(), []
    console = Console(file=text, width=120, markup=False, emoji=False, color_system=None)
    for result in results:
        pieces, compared = _parts(result)
        pairs += compared
        for piece in pieces:
            console.print(piece)
    dumped = [result.model_dump(mode="json") for result in results]
    document = {"format_version": FORMAT_VERSION, "results": dumped}
    connection.client.log_dict(parent, document, "verdicts.json")
    connection.client.log_text(parent, text.getvalue(), "verdicts.txt")
    pairs.sort(key=lambda pair: pair.verdict not in ("a_better", "b_better"))
    sentences = [pair.sentence for pair in pairs] if len(pairs) <= MOST_SENTENCES else []
    return [*sentences, "The verdicts and their caveats are in the artifact verdicts.txt."]


def _judge(folders: Sequence[Path], baselines: Mapping[Path, Path]) -> list[Result]:
    """As the sweep's last lines do: each run against its baseline, or else all against all."""
    groups: dict[Path | None, list[Path]] = {}
    for folder in sorted(folders, key=lambda path: (len(str(path)), path)):
        if (baseline := baselines.get(folder)) is None or baseline in folders:
            groups.setdefault(baseline, []).append(folder)
    if len(groups) > 1:
        groups.pop(None, None)
    loaded = [load_runs(group, baseline, as_sweep=True) for baseline, group in groups.items()]
    return [judge(runs, base, common=False) for runs, base in loaded if base or len(runs) > 1]


def _parts(result: Result) -> tuple[Iterable[RenderableType], list[Comparison]]:
    if isinstance(result, Comparison):
        return render_comparison(result), [result]
    if isinstance(result, Against):
        return render_against(result), result.comparisons
    pairs = [pair for group in result.groups for pair in group.pairs]
    return render_ranking(result), result.kit_effects or pairs
