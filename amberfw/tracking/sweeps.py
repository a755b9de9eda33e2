"""A sweep's parent run: it groups the runs, and carries the verdicts and the report."""

import io
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from amberfw.results.folder import RunFolder, find_runs
from amberfw.results.records import RunInfo
from amberfw.tracking import fields
from amberfw.tracking.connection import FOLDER_TAG, SWEEP_TAG, Connection

if TYPE_CHECKING:
    from mlflow.entities import Run

_SWEEP_FILES = ("sweep.json", "multirun.yaml")
_FACTORS = ("model", "harness", "kit", "suite", "seed")


def sweep_folder(run: Path) -> Path | None:
    """The folder of the sweep that made a run, unless the run has been moved out of it."""
    above = run.resolve().parents
    return next((up for up in above if any((up / name).is_file() for name in _SWEEP_FILES)), None)


def sweep_run(connection: Connection, info: RunInfo, path: Path) -> "Run":
    """The parent of the run in `path`."""
    assert info.sweep
    name = f"sweep_{time.strftime('%Y-%m-%d_%H-%M', time.localtime(info.created))}_{info.sweep[:4]}"
    return connection.one_run(SWEEP_TAG, info.sweep, name, info.created)


def sync_sweep(connection: Connection, path: Path) -> None:
    """Bring up to date the parent of the run in `path`, from all the runs of its sweep."""
    info, home = RunFolder(path).info(), sweep_folder(path)
    parent = sweep_run(connection, info, path)
    runs = [run for run in find_runs(home or path.parent) if run.info().sweep == info.sweep]
    summaries = [run.summary() for run in runs]
    values = {key: dict.fromkeys(str(getattr(s, key)) for s in summaries) for key in _FACTORS}
    lines = [fields.FAKE] if any(summary.fake for summary in summaries) else []
    lines.append("; ".join(f"{key}: {', '.join(each)}" for key, each in values.items()) + ".")
    if len(runs) > 1:
        lines += _log_verdicts(connection, parent.info.run_id, runs)
    tags = {"mlflow.source.name": "amberfw", "mlflow.note.content": fields.markdown(lines)}
    connection.update(parent, {}, tags | ({FOLDER_TAG: str(home)} if home else {}), {})
    ends = [trial.started + trial.seconds for run in runs for trial in run.trials()]
    status = "FINISHED" if all(summary.complete for summary in summaries) else "KILLED"
    connection.set_status(parent, status, max([info.created, *ends]))


def _log_verdicts(connection: Connection, parent: str, folders: Sequence[RunFolder]) -> list[str]:
    """Returns them in sentences."""
    from rich.console import Console

    from amberfw.compare.pair import compare
    from amberfw.compare.ranking import rank
    from amberfw.compare.records import Comparison
    from amberfw.compare.runs import labelled, load_run
    from amberfw.report.verdict_rankings import render_ranking
    from amberfw.report.verdicts import render_comparison

    runs = sorted(labelled([load_run(each.path) for each in folders]), key=lambda r: r.has_kit)
    result = compare(*runs, common=False) if len(runs) == 2 else rank(runs, common=False)
    if isinstance(result, Comparison):
        pieces, pairs, notes = render_comparison(result), [result], result.notes
    else:
        pieces, notes = render_ranking(result), result.notes
        pairs = result.kit_effects or [pair for group in result.groups for pair in group.pairs]
    text = io.StringIO()
    console = Console(file=text, width=120, markup=False, emoji=False, color_system=None)
    for piece in pieces:
        console.print(piece)
    connection.client.log_text(parent, text.getvalue(), "verdicts.txt")
    connection.client.log_dict(parent, result.model_dump(mode="json"), "verdicts.json")
    sentences = [pair.sentence for pair in pairs] if len(pairs) <= 6 else []
    return [*sentences, *notes, "The verdicts in full are in the artifact verdicts.txt."]
