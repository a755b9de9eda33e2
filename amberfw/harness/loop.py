"""The agent loop: ask the model, run its calls, and go on until it answers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from amberfw.config.harness import BuiltinConfig
from amberfw.harness.base import HardStop
from amberfw.harness.components import build_all
from amberfw.harness.conversation import Conversation
from amberfw.harness.disciplines import Step
from amberfw.harness.limited_model import LimitedModel
from amberfw.harness.toolbox import Toolbox
from amberfw.harness.tools.base import Context, Tool, definition
from amberfw.kit.hooks import Hooks
from amberfw.model.chat import Call, Completion
from amberfw.sandbox.base import Sandbox
from amberfw.trajectory.events import Answer, Message, Retry, ToolCall, ToolResult
from amberfw.trajectory.log import Recorder

CUT_OFF = "Your reply was cut off at the output limit. Be briefer, and do one thing at a time."
MOST_CUT_REPLIES = 2


@dataclass(frozen=True)
class Shared:
    """What a trial's agent and its sub-agents have in common."""

    config: BuiltinConfig
    sandbox: Sandbox
    model: LimitedModel
    toolbox: Toolbox
    hooks: Hooks
    log: Recorder
    delegate: Callable[[str], str]


class Agent:
    def __init__(self, name: str, system: str, tools: dict[str, Tool], shared: Shared) -> None:
        self.name, self.tools, self.shared = name, tools, shared
        self.offered = [definition(name, type(tool)) for name, tool in tools.items()]
        self.context = Context(shared.sandbox, shared.config.limits, shared.delegate)
        self.conversation = Conversation(system, resend_reasoning=shared.config.resend_reasoning)
        shared.log.add(Message(agent=name, source="system", text=system))

    def work(self, objection: Callable[[str], str | None] = lambda answer: None) -> str:
        """Go on until the model gives an answer that draws no advice and no objection."""
        disciplines = build_all(self.shared.config.disciplines, "disciplines", "after").values()
        while True:
            step = self.step()
            advice = [text for discipline in disciplines if (text := discipline.after(step))]
            self.tell("harness", "\n".join(advice))
            if step.calls or advice:
                continue
            if not (reason := objection(step.reply.text)):
                break
            self.tell("kit", reason)
        self.shared.log.add(Answer(agent=self.name, text=step.reply.text))
        return step.reply.text

    def step(self) -> Step:
        """One reply, with its calls run. At a limit, this raises HardStop."""
        compactions = self.conversation.compactions
        reply = self.ask()
        calls = [self.act(call) for call in reply.calls]
        self.tell("kit", "\n".join(filter(None, map(self.feedback, calls))))
        compacted = self.conversation.compactions > compactions
        return Step(reply, calls, self.shared.model.steps_left, self.context.plan, compacted)

    def ask(self) -> Completion:
        """The next reply that was not cut off."""
        for retries_left in range(MOST_CUT_REPLIES, -1, -1):
            reply = self.shared.model.ask(self.conversation, self.offered, self.name)
            if reply.calls or reply.finish_reason != "length":
                return reply
            if retries_left:
                self.shared.log.add(Retry(agent=self.name, blame="model", reason="a cut reply"))
                self.tell("harness", CUT_OFF)
        raise HardStop("token_limit", f"{MOST_CUT_REPLIES + 1} replies in a row were cut off")

    def act(self, call: Call) -> tuple[ToolCall, ToolResult]:
        event, result = self.shared.toolbox.use(call, self.tools, self.context, self.name)
        self.conversation.add_result(call.id, result.output)
        return event, result

    def feedback(self, made: tuple[ToolCall, ToolResult]) -> str:
        return self.shared.hooks.after_tool(*made).text if made[1].status == "ok" else ""

    def tell(self, source: Literal["user", "harness", "kit"], text: str) -> None:
        if text:
            self.shared.log.add(Message(agent=self.name, source=source, text=text))
            self.conversation.tell(text, opens_turn=source == "user")
