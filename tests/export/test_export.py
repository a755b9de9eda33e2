import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from junitparser import Error, Failure, JUnitXml, Skipped

from amberfw.cli.main import dispatch
from amberfw.errors import UsageError
from amberfw.export.junit import to_junit
from amberfw.resources import ROOT
from amberfw.results.folder import RunFolder
from amberfw.trajectory import events as e
from amberfw.trajectory.log import Trajectory
from tests.support.runs import write_run

HARBOR = ROOT / ".tools/harbor/bin/python"
VALIDATE = """
import json, sys
from harbor.utils.trajectory_validator import TrajectoryValidator
def errors(file):
    validator = TrajectoryValidator()
    validator.validate(json.load(open(file, encoding="utf-8")))
    return validator.errors
print(json.dumps({file: found for file in sys.argv[1:] if (found := errors(file))}))
"""
NASTY = '<b>&"]]>\x00\x1b[31m\ud800\uffff'
EVENTS = [
    e.Start(workspace="/workspace"),
    e.Message(source="system", text="Be careful."),
    e.Message(source="user", text="Count both.", at=0.5),
    e.Reply(text="Splitting.", reasoning="Two parts.", prompt_tokens=100, completion_tokens=10),
    e.ToolCall(id="a", name="delegate", kind="delegate", arguments={"task": "Count cats."}),
    e.ToolCall(id="b", name="delegate", kind="delegate", arguments={"task": "Count dogs."}),
    e.Message(agent="sub-1", source="user", text="Count cats."),
    e.Reply(agent="sub-1", prompt_tokens=20, completion_tokens=2, cached_tokens=5),
    e.ToolCall(agent="sub-1", id="c", name="bash", kind="shell", arguments={"n": float("nan")}),
    e.Hook(agent="sub-1", event="PreToolUse", outcome="block", reason="No."),
    e.ToolResult(agent="sub-1", id="c", status="denied", output=NASTY),
    e.Message(agent="sub-2", source="user", text="Count dogs."),
    e.ToolResult(id="a", status="ok", output="3 cats"),
    e.Compaction(detail="Shortened."),
    e.Stop(reason="time_limit"),
]


def write_trials(path):
    run = RunFolder(write_run(path, {"pets": [{"score": 0, "started": 86400}, None]}, model="fake"))
    run.trial("pets", 0).write(Trajectory(EVENTS), "", {})
    run.trial("pets", 1).write(Trajectory([e.Stop(reason="rig_error")]), "", {})
    return path


def read(file):
    return json.loads(file.read_text(encoding="utf-8"), parse_constant=pytest.fail)


def test_atif_holds_reasoning_results_metrics_and_sub_agents(tmp_path, capsys):
    write_trials(tmp_path / "0")
    assert dispatch(["export", "atif", str(tmp_path)]) == 0
    assert "fake model" in capsys.readouterr().out
    main = read(tmp_path / "atif/0/pets/0.json")
    assert "fake model" in main["notes"]
    assert main["extra"]["amberfw"]["trial"]["score"] == 0
    assert [step["source"] for step in main["steps"]] == ["system", "user", "agent", "system"]
    assert main["steps"][1]["timestamp"] == "1970-01-02T00:00:00.500000+00:00"
    step = main["steps"][2]
    assert (step["message"], step["reasoning_content"]) == ("Splitting.", "Two parts.")
    assert step["metrics"] == {"prompt_tokens": 100, "completion_tokens": 10}
    totals = {"total_prompt_tokens": 120, "total_completion_tokens": 12, "total_steps": 4}
    assert main["final_metrics"] == totals  # and no count of cached tokens, which is not known

    subs = {sub["trajectory_id"]: sub for sub in main["subagent_trajectories"]}
    results = step["observation"]["results"]
    assert [(r["source_call_id"], r.get("content")) for r in results] == [
        ("a", "3 cats"),
        ("b", None),
    ]
    cats, dogs = (subs[r["subagent_trajectory_ref"][0]["trajectory_id"]]["steps"] for r in results)
    assert (cats[0]["message"], dogs[0]["message"]) == ("Count cats.", "Count dogs.")
    assert cats[1]["observation"]["results"][0]["extra"]["status"] == "denied"
    assert cats[1]["extra"]["events"][0]["reason"] == "No."
    [only] = read(tmp_path / "atif/0/pets/1.json")["steps"]
    assert only["extra"]["events"][0]["reason"] == "rig_error"


@pytest.mark.live
def test_harbors_own_validator_accepts_every_export(tmp_path):
    if not HARBOR.exists():
        pytest.skip("run `make harbor`")
    write_trials(tmp_path / "odd")
    for suite in ("delegation", "agent_failures"):
        words = [f"suite={suite}", "kit=on", "tracking=none", f"hydra.run.dir={tmp_path / suite}"]
        subprocess.run([sys.executable, "-m", "amberfw", *words], check=True, capture_output=True)
    dispatch(["export", "atif", str(tmp_path)])
    files = list((tmp_path / "atif").rglob("*.json"))
    assert len(files) >= 9
    assert any("subagent_trajectories" in read(f) for f in files if "delegation" in f.parts)
    broken = tmp_path / "broken.json"
    broken.write_text(json.dumps(read(files[0]) | {"steps": []}))
    command = [HARBOR, "-c", VALIDATE, broken, *files]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert list(json.loads(done.stdout)) == [str(broken)], done.stdout


def test_junit_keeps_failed_invalid_and_unplayed_trials_apart(tmp_path):
    failed = {"score": 10, "failure": NASTY, "cause": "model_work", "checks": {"sorts": False}}
    scores = {"fizz": [100, failed], "buzz": [None]}
    write_run(tmp_path / "a", scores, model="fake", left_out={"chat": "it needs turns"})
    write_run(tmp_path / "b", {"fizz": [100]})
    assert dispatch(["export", "junit", str(tmp_path), "--out", str(tmp_path / "x/j.xml")]) == 0
    report = JUnitXml.fromfile(str(tmp_path / "x/j.xml"))
    assert (report.tests, report.failures, report.errors, report.skipped) == (6, 1, 1, 2)
    fake, real = report
    assert (fake.name, real.name) == ("a (fake model)", "b")
    cases = {case.name: case for case in fake}
    assert {name: [type(result) for result in case.result] for name, case in cases.items()} == {
        "fizz[0]": [],
        "fizz[1]": [Failure],
        "buzz[0]": [Error],
        "buzz[1]": [Skipped],
        "chat": [Skipped],
    }
    assert all("(fake model)" in case.classname for case in fake)
    assert cases["fizz[1]"].result[0].message == '<b>&"]]>\\x00\\x1b[31m\\ud800\ufffd'
    assert "fails  sorts" in cases["fizz[1]"].result[0].text
    assert {p.name: p.value for p in real.properties()}["score"] == "1000.0"


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.text(st.characters(max_codepoint=0xA0) | st.sampled_from("\ud800\ufffe\U0010ffff")))
def test_any_text_stays_valid_xml(tmp_path_factory, text):
    run = write_run(tmp_path_factory.mktemp("run"), {"fizz": [{"score": 0, "failure": text}]})
    assert JUnitXml.fromstring(to_junit([(RunFolder(run), [text])]).encode()).failures == 1


def test_bad_places_are_refused_and_nothing_is_lost(tmp_path):
    with pytest.raises(UsageError, match="holds no run"):
        dispatch(["export", "junit", str(tmp_path)])
    trials = write_trials(tmp_path) / "trials.jsonl"
    before = trials.read_text()
    for format in ("atif", "junit"):
        with pytest.raises(UsageError, match="--out"):
            dispatch(["export", format, str(tmp_path), "--out", str(trials)])
    assert trials.read_text() == before
