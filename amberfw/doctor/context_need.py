"""How much context a suite takes, estimated from its reference solutions."""

import json
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from amberfw.config.harness import BuiltinConfig
from amberfw.config.run import RunConfig
from amberfw.harness.builtin import BuiltinHarness
from amberfw.harness.conversation import CHARS_PER_TOKEN
from amberfw.harness.tools.base import definition
from amberfw.sandbox.scratch import scratch_folder
from amberfw.scenario.instance import lay_out
from amberfw.scenario.load import Scenario

UNSEEN_CHARS = 300  # of a step: its wrapping, a few words, and output that is not a file's
WANDERING = 3  # a real agent looks around, reasons and errs; a reference does not


@dataclass(frozen=True)
class ContextNeed:
    scenario: str  # the one that needs most
    least: int  # tokens in which its reference solution fits
    is_whole: bool  # the harness's own prompt and tools are counted

    @property
    def ample(self) -> int:
        """The next usual size of window."""
        return 1 << (WANDERING * self.least - 1).bit_length()


def context_need(config: RunConfig, scenarios: Sequence[Scenario]) -> ContextNeed:
    chars, id = max((sum(_sizes(config, one)), one.id) for one in scenarios)
    if not isinstance(harness := config.harness, BuiltinConfig):
        return ContextNeed(id, chars // CHARS_PER_TOKEN + 1, is_whole=False)
    with closing(BuiltinHarness(harness)) as built:
        tools = [definition(name, type(tool)) for name, tool in built.tools().items()]
    chars += len(harness.prompts.system) + len(json.dumps(tools))
    return ContextNeed(id, chars // CHARS_PER_TOKEN, is_whole=True)


def _sizes(config: RunConfig, scenario: Scenario) -> Iterator[int]:
    with scratch_folder() as workspace:
        instance = lay_out(scenario, workspace, seed=config.seed, trial=0)
        yield from map(len, instance.spec.prompt)
        for step in instance.expand(instance.spec.solutions.reference):
            yield UNSEEN_CHARS + len(json.dumps(step.arguments))
            if step.action == "read":
                page = _page(workspace / str(step.arguments["path"]), step.arguments.get("limit"))
                yield min(page, config.harness.limits.output_chars)


def _page(file: Path, lines: object) -> int:
    if not file.is_file():  # `setup` or an earlier step makes it
        return 0
    return sum(map(len, file.read_bytes().splitlines(True)[: int(str(lines or 0)) or None]))
