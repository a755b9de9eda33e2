"""Caps, and invalid trials in a row."""

import threading

import pytest

from amberfw.config.model import Price
from amberfw.config.run import BudgetConfig
from amberfw.run.budget import Budget
from amberfw.trajectory.events import Message, Reply
from tests.support.sweeps import at, whole
from tests.support.sweeps import desk as desk
from tests.support.trials import endpoint, says, write_scenario
from tests.support.waiting import eventually

RIGHT = says("Answer: 42", prompt_tokens=95)  # and 5 written
BROKEN = {"status": 500, "json": {"error": {"message": "the GPU fell off the bus"}}}
PRICES = ["model.price.prompt=1", "model.price.completion=1", "model.price.per_tokens=100"]


@pytest.mark.parametrize("cap", ["budget.tokens=350", "budget.cost=3.5"])
def test_a_cap_holds_over_the_whole_sweep_and_resume_goes_on(desk, cap):
    with endpoint([RIGHT]) as (url, asked):
        done = desk.run("-m", *at(url), *PRICES, "seed=0,1,2", cap)
        assert (done.status, len(asked)) == (1, 4)
        assert f"Stopped at the cap {cap}." in done.error
        assert f"amberfw resume {desk.out}" in done.error
        assert (desk.trials(0), desk.trials(1)) == (whole(), [("a", 0, True)])
        assert not (desk.out / "2").exists()
        assert desk.resume().status == 0
    assert desk.trials(1) == desk.trials(2) == whole()


def test_the_time_cap_ends_a_request_that_never_does(desk):
    with endpoint([{"then": "stall"}]) as (url, _):
        before = set(threading.enumerate())
        done = desk.run(*at(url), "budget.seconds=1")
    # The request fails once the server has gone, and its trial must not try to bring that back.
    eventually(lambda: all(t.name != "play" for t in set(threading.enumerate()) - before))
    assert desk.capsys.readouterr().out == ""
    assert done.status == 1
    assert "Stopped at the cap budget.seconds=1." in done.error


def test_a_cost_cap_needs_a_price(desk):
    done = desk.run("model=endpoint", "budget.cost=5")
    assert (done.status, desk.out.exists()) == (2, False)
    assert "model.price.prompt" in done.error


def test_a_token_cap_holds_where_the_server_counts_nothing():
    budget = Budget(BudgetConfig(tokens=200))
    budget.count("trial", Message(source="user", text="x" * 400), Price())
    budget.count("trial", Reply(text="y" * 40), Price())
    assert budget.reached() is None
    budget.count("trial", Reply(text=""), Price())
    assert budget.reached()


def test_invalid_trials_in_a_row_stop_the_run_and_resume_tries_them_again(desk):
    replies = [BROKEN]
    with endpoint([lambda _: replies[0]]) as (url, _):
        done = desk.run(*at(url), "trials=20")
        assert done.status == 1
        assert "5 invalid trials in a row" in done.error
        assert "the GPU fell off the bus" in done.error
        assert 5 <= len(desk.lines()) < 12
        replies[0] = RIGHT
        assert desk.resume().status == 0
    assert desk.trials() == whole(20)


def test_a_missing_program_in_adjacent_scenarios_does_not_stop_the_run(desk):
    for id in ("A1", "A2", "A3"):
        write_scenario(desk.root, id=id, requires=["no-such-compiler"])
    assert desk.run("invalid_in_a_row=2").status == 0
    assert [valid for *_, valid in desk.trials()] == [False, False, False, True, True]
