"""The report's CSV tables. An empty cell is an unknown figure."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from amberfw.report.board import Board
from amberfw.report.figures import moment, notes, shown_path
from amberfw.report.rows import Row
from amberfw.results.folder import RunFolder
from amberfw.results.records import SUB_SCORES, TrialRecord
from amberfw.text import printable

_FORMULA = tuple("=+-@\t\r\n\uff1d\uff0b\uff0d\uff20")
_COLUMNS = (
    *("table", "status", "rank", "model", "harness", "kit", "fake", "score", "low", "high"),
    *("apart_from_next", "passed", "trials", "invalid", "loop_live_passed", "loop_live_valid"),
    *("wasted", "redundant", "prompt_tokens", "completion_tokens", "seconds", "cost", *SUB_SCORES),
    *("suite", "scenarios", "complete", "name", "created", "folder", "notes"),
)
_TRIAL_COLUMNS = [name for name in TrialRecord.model_fields if name not in ("checks", "kit")]


def leaderboard_csv(board: Board) -> str:
    suites = sorted({f"suite_{name}" for row in board.rows for name in row.summary.suites})
    return _sheet([*_COLUMNS, *suites], _lines(board))


def trials_csv(board: Board) -> str:
    times = Counter(row.summary.name for row in board.rows)

    def name(row: Row) -> str:  # or `compare --csv` would take two runs for one
        return row.summary.name + f" #{row.key}" * (times[row.summary.name] > 1)

    lines = (
        {"run": name(row), "fake": row.summary.fake, **dict(trial)}
        for row in board.rows
        for trial in RunFolder(Path(row.path)).trials()
        if board.only is None or trial.scenario in board.only
    )
    return _sheet(["run", "fake", *_TRIAL_COLUMNS], lines)


def _lines(board: Board) -> Iterator[dict[str, object]]:
    for number, table in enumerate(board.tables, 1):
        yield from (_line(row, "ranked") | {"table": number} for row in table.rows)
        yield from (_line(row, "untested") | {"table": number} for row in table.untested)
    yield from (_line(row, "unfinished") for row in board.unfinished)
    yield from (_line(row, "invalid") for row in board.invalid)
    for folder, why in board.unreadable.items():
        yield {"status": "unreadable", "folder": shown_path(folder), "notes": why}


def _line(row: Row, status: str) -> dict[str, object]:
    line: dict[str, object] = dict(row.summary) | {
        "status": status,
        "rank": row.rank,
        "apart_from_next": row.apart_from_next,
        "scenarios": row.scenarios,
        "created": moment(row.summary.created),
        "folder": shown_path(row.path),
        "notes": " ".join(notes([row])),
    }
    if row.interval:
        line |= {"low": round(row.interval.low, 2), "high": round(row.interval.high, 2)}
    if loop := row.loop_live:
        line |= {"loop_live_passed": loop.passed, "loop_live_valid": loop.trials - loop.invalid}
    if not row.valid:
        line |= {"wasted": None, "redundant": None}
    return line | {f"suite_{name}": each.score for name, each in row.summary.suites.items()}


def _sheet(columns: Sequence[str], lines: Iterable[Mapping[str, object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_cell, columns))
    writer.writerows([_cell(line.get(column)) for column in columns] for line in lines)
    return text.getvalue()


def _cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula, also after a ; or a tab."""
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str):
        return value
    parts = " ".join(printable(value).split()).split(";")
    return ";".join(f"'{p}" if p.lstrip(' "').startswith(_FORMULA) else p for p in parts)
