import pytest

from amberfw import api
from amberfw.cli.main import dispatch
from tests.support.kits import write_files
from tests.support.trials import endpoint, says, write_scenario

QUICK = ("suite=loop_live", "only=[read-the-replay]", "tracking=none")


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_run_load_and_compare(tmp_path):
    a, b = api.run(*QUICK, folder="a run"), api.run(*QUICK, "seed=1")
    assert b.path.is_relative_to(tmp_path / "outputs")
    assert api.load("a run").summary() == a.summary()
    assert [trial.passed for trial in a.trials()] == [True]
    assert a.trial("read-the-replay", 0).trajectory().stop.reason == "done"
    assert api.compare("a run", b).verdict == "not_enough_data"


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: api.run("suite=lop_live"), "Did you mean 'loop_live'"),
        (lambda: api.run("experiment=versions"), "make a sweep"),
        (lambda: api.load("nowhere"), "is not a run folder"),
    ],
)
def test_errors_are_those_of_the_command_line(call, words):
    with pytest.raises(api.AmberError, match=words):
        call()


def test_peoples_own_configs_and_scenarios_compose_with_ours(tmp_path, capsys):
    write_scenario(tmp_path / "scenarios")
    experiment = "# @package _global_\r\ndefaults:\r\n  - override /model: mine\r\ntrials: 2\r\n"
    files = {
        "conf/model/mine.yml": "defaults: [fake, _self_]\nlabel: mine",
        "conf/experiment/twice.yaml": experiment.encode("utf-8-sig"),
    }
    write_files(tmp_path, files)
    summary = api.run("experiment=twice", "suite=own", "tracking=none").summary()
    assert (summary.model, summary.passed, list(summary.suites)) == ("mine", 2, ["mine"])
    assert dispatch(["model=mine", "--cfg", "job"]) == 0
    assert "label: mine" in capsys.readouterr().out


def test_an_own_config_is_never_passed_over_in_silence(tmp_path):
    write_files(tmp_path, {"conf/harness/v4.yaml": "label: changed"})
    with pytest.raises(api.AmberError, match=r"v4\.yaml has the name of a bundled option"):
        api.run(*QUICK)


def test_an_unlabelled_endpoint_is_named_after_what_it_serves():
    with endpoint([says("Done.")]) as (url, _):
        words = (*QUICK, "model=endpoint", f"model.base_url={url}")
        names = [api.run(*words, *more).info().model for more in ([], ["model.label=mine"])]
    assert names == ["endpoint-m", "mine"]
