import os
import shutil
import subprocess
import sys
import threading

import psutil
import pytest
from filelock import FileLock

from amberfw.errors import UsageError
from amberfw.report import board, leaderboard
from amberfw.report.leaderboard import refresh, serve
from amberfw.report.refresher import NICENESS, NOW, SOON, Refresher
from amberfw.results.folder import RunFolder
from tests.support.reports import Page, run_with_trials, sheet
from tests.support.runs import trial_record, write_run

ONE = {"a": [100], "b": [0]}


def statuses(root):
    return {line["name"]: line["status"] for line in sheet(root / "leaderboard.csv")}


def test_it_follows_runs_as_they_grow_and_go(tmp_path):
    run = RunFolder(write_run(tmp_path / "day" / "r", {"a": [100], "b": []}))
    refresh(tmp_path)
    assert statuses(tmp_path) == {"r": "unfinished"}
    run.add(trial_record("b", 0, 50))
    assert "750.0" in Page(refresh(tmp_path)).text
    assert statuses(tmp_path) == {"r": "ranked"}
    shutil.rmtree(run.path)
    assert "There is no run to show" in Page(refresh(tmp_path)).text


def test_only_what_changed_is_read_and_tested_again(tmp_path, monkeypatch):
    for name in ("a", "b"):
        write_run(tmp_path / name, ONE, model=name)
    refresh(tmp_path)
    before, read, ranked = sheet(tmp_path / "leaderboard.csv"), [], []
    read_row, rank = board.read_row, board.rank
    monkeypatch.setattr(board, "read_row", lambda f: read.append(f.path.name) or read_row(f))
    monkeypatch.setattr(board, "rank", lambda runs: ranked.append(len(runs)) or rank(runs))
    write_run(tmp_path / "new", ONE, model="fake")
    refresh(tmp_path)
    assert (read, ranked) == (["new"], [1])
    assert sheet(tmp_path / "leaderboard.csv")[:2] == before


@pytest.mark.parametrize("damage", ["", "[]", '{"format_version": "other", "results": {}}'])
def test_a_damaged_memo_is_made_again(tmp_path, damage):
    write_run(tmp_path / "r", ONE)
    refresh(tmp_path)
    (tmp_path / ".leaderboard" / "memo.json").write_text(damage)
    assert "500.0" in Page(refresh(tmp_path)).text


def test_every_run_is_listed_but_the_work_is_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(leaderboard, "LIMITS", board.Limits(ranked=2, repeats=False))
    monkeypatch.setattr(leaderboard, "MOST_RUNS", 1)
    for name, model, score in [("old", "x", 100), ("y", "y", 80), ("z", "z", 9), ("new", "x", 90)]:
        run_with_trials(tmp_path / name, {"a": [score]}, model=model)
    page = Page(refresh(tmp_path))
    assert statuses(tmp_path) == {
        "new": "ranked",
        "y": "ranked",
        "old": "untested",
        "z": "untested",
    }
    assert list(page.runs()) == ["new"] and "leaves out the trials of 3 runs" in page.text


@pytest.mark.parametrize(("orders", "times"), [(b"", 0), (SOON * 500, 1), (SOON + NOW * 9, 1)])
def test_one_refresh_answers_all_waiting_orders(orders, times):
    ours, theirs = os.pipe()
    os.write(theirs, orders)
    os.close(theirs)
    done = []
    assert serve(ours, lambda: done.append(1), pause=3600) is None
    os.close(ours)
    assert len(done) == times


def test_a_trial_waits_for_the_pause_and_the_end_of_a_run_does_not():
    def refreshes_unprompted(order, pause, patience):
        ours, theirs = os.pipe()
        done = threading.Event()
        worker = threading.Thread(target=serve, args=(ours, done.set, pause))
        worker.start()
        os.write(theirs, order)
        seen = done.wait(patience)
        os.close(theirs)
        worker.join()
        os.close(ours)
        return seen

    assert refreshes_unprompted(NOW, pause=3600, patience=60)
    assert refreshes_unprompted(SOON, pause=0.01, patience=60)
    assert not refreshes_unprompted(SOON, pause=3600, patience=0.2)


def test_the_worker_outlives_a_failure_and_reports_the_last():
    ours, theirs = os.pipe()
    attempts = []

    def work():
        attempts.append(1)
        os.write(theirs, NOW) if len(attempts) == 1 else os.close(theirs)
        raise UsageError(f"failure {len(attempts)}")

    os.write(theirs, NOW)
    assert serve(ours, work) == "failure 2"
    os.close(ours)


def follow(outputs, run):
    said, warned = [], []
    refresher, others = Refresher(said.append, warned.append, outputs), psutil.Process().children()
    refresher.trial_ended(run, run.trials()[0])
    refresher.run_ended(run, run.summary())
    workers = {child: child.nice() for child in psutil.Process().children() if child not in others}
    refresher.close()
    assert not any(worker.is_running() for worker in workers)
    return said, warned, list(workers.values())


def test_a_run_sent_elsewhere_starts_nothing_and_makes_no_outputs(tmp_path):
    run = RunFolder(write_run(tmp_path / "elsewhere", ONE))
    assert follow(tmp_path / "outputs", run) == ([], [], [])
    assert not (tmp_path / "outputs").exists()


def test_a_leaderboard_that_cannot_be_written_is_a_warning(tmp_path):
    (tmp_path / "leaderboard.html").mkdir()
    said, [warning], priorities = follow(tmp_path, RunFolder(write_run(tmp_path / "r", ONE)))
    assert not said and "is not up to date. Cannot write" in warning
    assert priorities == [min(19, psutil.Process().nice() + NICENESS)]


@pytest.mark.parametrize("grace", [0, 600])
def test_the_last_refresh_is_made_whether_or_not_the_worker_gets_to_it(
    tmp_path, monkeypatch, grace
):
    monkeypatch.setattr("amberfw.report.refresher.GRACE", grace)
    monkeypatch.setattr("amberfw.report.refresher.NICENESS", 0)
    if grace:
        monkeypatch.delattr(leaderboard, "refresh")  # from this process alone
    (tmp_path / ".leaderboard.html.1.1.draft").touch()
    said, warned, _ = follow(tmp_path, RunFolder(write_run(tmp_path / "r", ONE)))
    assert (said, warned) == ([f"Leaderboard: {tmp_path / 'leaderboard.html'}"], [])
    assert statuses(tmp_path) == {"r": "ranked"} and not list(tmp_path.glob(".*.draft"))


def test_an_interrupted_run_does_not_stay_for_the_last_refresh(tmp_path, monkeypatch):
    monkeypatch.setattr("amberfw.report.refresher.GRACE", 0)
    (tmp_path / ".leaderboard").mkdir()
    with FileLock(tmp_path / ".leaderboard" / "lock"):  # so that the worker cannot finish
        try:
            raise KeyboardInterrupt
        except KeyboardInterrupt:
            said, [warning], _ = follow(tmp_path, RunFolder(write_run(tmp_path / "r", ONE)))
    assert not said and "will catch up with the next run" in warning


def test_a_real_run_ends_with_the_leaderboard(tmp_path):
    words = ["suite=loop_live", "only=[read-the-replay]", "tracking=none", "name=mine"]
    command = [sys.executable, "-m", "amberfw", *words]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert ended.stdout.endswith("Leaderboard: outputs/leaderboard.html\n")
    assert statuses(tmp_path / "outputs") == {"mine": "ranked"}
    [trial] = Page(tmp_path / "outputs" / "leaderboard.html").trials("mine", "read-the-replay")
    assert trial["events"][-1]["reason"] == "done" and not trial["unreadable"]
