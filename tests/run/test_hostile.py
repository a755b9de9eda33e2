"""Hostile workloads, under low caps: each is one failed, valid trial, and the run goes on."""

import itertools
import os

import psutil

from tests.support.scripted_server import event
from tests.support.sweeps import at
from tests.support.sweeps import desk as desk
from tests.support.trials import calls, endpoint, says, write_scenario

MARK = f"sleep 7{os.getpid()}"
# For each: the command, and a word of the failure that it must end in.
WORKLOADS = {
    "endless-output": ("yes", "step limit"),
    "fork-loop": (f"while :; do {MARK} & done", "processes"),
    "fill-memory": ("python3 -c 'import time; x = b\"x\" * 400_000_000; time.sleep(60)'", "memory"),
    "fill-disk": ("for n in $(seq 40); do head -c 1M /dev/urandom >$n; done; sleep 60", "disk"),
    "deaf-to-signals": (f"trap '' TERM INT HUP; while :; do {MARK}; done", "step limit"),
    "waits-for-input": ("read -r line </dev/tty || cat", "step limit"),
    "endless-reply": (None, "token limit"),
}
CAPS = ["sandbox.memory_mb=128", "sandbox.processes=24", "sandbox.disk_mb=8", "sandbox.output_mb=1"]


def reply(request):
    name = request["messages"][1]["content"]
    if name not in WORKLOADS:
        return says("Answer: 42")
    if command := WORKLOADS[name][0]:
        return calls("bash", command=command)
    return {"body": itertools.repeat(event({"content": "and on " * 9000}))}


def test_each_is_one_failed_trial(desk):
    patient = [name for name in WORKLOADS if name != "deaf-to-signals"]
    for name in WORKLOADS:
        write_scenario(desk.root, id=name, prompt=name)
    write_scenario(desk.root, id="zz-last")
    with endpoint([reply]) as (url, _):
        words = [*at(url), *CAPS, "harness.limits.steps=1", "-m"]
        first = desk.run(*words, f"only=[{','.join(patient)},zz-last]")
        hasty = ["only=[deaf-to-signals,zz-last]", "harness.limits.command_seconds=0.3"]
        second = desk.run(*words, *hasty, "hydra.run.dir=out/again")
    assert (first.status, second.status) == (0, 0)
    lines = [*desk.lines(0), *desk.lines("again/0")]
    assert [line["passed"] for line in lines if line["scenario"] == "zz-last"] == [True, True]
    by_name = {line["scenario"]: line for line in lines}
    for name, (_, word) in WORKLOADS.items():
        line = by_name[name]
        assert (name, line["valid"], line["passed"], line["score"]) == (name, True, False, 0)
        assert word in line["failure"]
    commands = [" ".join(p.info["cmdline"] or []) for p in psutil.process_iter(["cmdline"])]
    assert not [command for command in commands if MARK in command]
