"""The leaderboard over all runs below a folder. Run as a module, it is the Refresher's worker."""

import math
import os
import select
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from filelock import FileLock

from amberfw.errors import AmberError
from amberfw.report.board import Limits, build_board
from amberfw.report.markdown import board_markdown
from amberfw.report.memo import Memo
from amberfw.report.page.details import Pack, pack_run
from amberfw.report.page.render import prepare, render_page
from amberfw.report.refresher import NOW, PAGE
from amberfw.report.rows import Row, run_folders
from amberfw.report.sheets import leaderboard_csv
from amberfw.report.write import write_files

TITLE = "amberfw leaderboard"
LIMITS = Limits(ranked=20, kit_sweeps=3, repeats=False)
# The page holds the trials of the newest runs, up to so many runs and trials.
MOST_RUNS, MOST_TRIALS, CHARACTERS = 12, 1500, 20_000
PAUSE = 30.0  # seconds between two refreshes during a run, at least
PATIENCE = 120.0  # seconds to wait for another process's refresh
DUTY = 0.05  # the share of a run's time that refreshing may take, at most


def refresh(root: Path) -> Path:
    """Only runs that have changed are read, and only their tables are tested again."""
    home = root / ".leaderboard"
    home.mkdir(exist_ok=True)
    with FileLock(home / "lock", timeout=PATIENCE):  # whoever writes last has read last
        for draft in [*root.glob(".leaderboard.*.draft"), *home.glob(".*.draft")]:
            draft.unlink()  # left by a worker that was stopped
        memo = Memo(home / "memo.json")
        board = build_board(run_folders(root), LIMITS, memo)
        packs = {
            row.key: memo.get(Pack, row.stamp, partial(pack_run, row, CHARACTERS))
            for row in _newest(board.rows)
        }
        texts = {
            ".html": render_page(board, packs, TITLE),
            ".md": board_markdown(board, TITLE),
            ".csv": leaderboard_csv(board),
        }
        page = write_files(root / PAGE, texts)
        memo.save()
    return page


def serve(orders: int, work: Callable[[], object], pause: float = PAUSE) -> str | None:
    """Obeys the orders on a pipe until it closes. Returns why the last refresh failed, if it did.

    However many orders have piled up, one refresh answers them all.
    """
    due, rested, failure = math.inf, time.monotonic() + pause, None
    while True:
        wait = None if due == math.inf else max(0.0, due - time.monotonic())
        if select.select([orders], [], [], wait)[0]:
            if received := os.read(orders, 65536):
                due = min(due, 0.0 if NOW in received else rested)
                continue
            if due == math.inf:
                return failure
        began, due, failure = time.monotonic(), math.inf, None
        try:
            work()
        except (AmberError, OSError) as error:
            failure = str(error)
        rested = time.monotonic() + max(pause, (time.monotonic() - began) / DUTY)


def _newest(rows: Sequence[Row]) -> list[Row]:
    chosen: list[Row] = []
    for row in sorted(rows, key=lambda row: -row.summary.created)[:MOST_RUNS]:
        if not chosen or sum(each.summary.trials for each in (*chosen, row)) <= MOST_TRIALS:
            chosen.append(row)
    return chosen


if __name__ == "__main__":
    prepare()  # while the run goes on, so that its end does not wait for this
    sys.exit(serve(sys.stdin.fileno(), partial(refresh, Path(sys.argv[1]))))
