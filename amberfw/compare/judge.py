"""From run folders to the kind of comparison that fits them."""

from collections.abc import Sequence
from pathlib import Path

from amberfw.compare.pair import against, compare
from amberfw.compare.ranking import rank
from amberfw.compare.records import Against, Comparison, Ranking
from amberfw.compare.runs import Run, labelled, load_run

Result = Comparison | Against | Ranking


def judge(runs: Sequence[Run], baseline: Run | None, *, common: bool) -> Result:
    if baseline:
        return against(baseline, runs, common=common)
    return compare(*runs, common=common) if len(runs) == 2 else rank(runs, common=common)


def load_runs(
    folders: Sequence[Path], baseline: Path | None, *, as_sweep: bool
) -> tuple[list[Run], Run | None]:
    if baseline:
        folders = [baseline, *(each for each in folders if each.resolve() != baseline.resolve())]
    runs = [load_run(folder) for folder in folders]
    if as_sweep or len({run.name for run in runs}) < len(runs):
        runs = labelled(runs)
    if baseline:
        return runs[1:], runs[0]
    return sorted(runs, key=lambda run: run.has_kit) if as_sweep else runs, None
