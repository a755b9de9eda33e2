"""Turning the requests and replies that pass the proxy into a trajectory's events.

Each request repeats the conversation so far, so the work is to tell what is new in it.
"""

import json
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from amberfw.config.external import ExternalConfig
from amberfw.documents import Json
from amberfw.harness.proxy.tools import as_event, find, judge, rule_for
from amberfw.model.chat import Completion
from amberfw.text import clip, one_line
from amberfw.trajectory.events import (
    MAIN_AGENT,
    Compaction,
    Hook,
    Message,
    Note,
    Reply,
    ToolCall,
)
from amberfw.trajectory.log import Recorder

KEPT_CHARACTERS = 4000  # of something that cannot be read
MAX_NOTES = 50


@dataclass
class Awaited:
    """A call whose result the model has not been sent yet."""

    event: ToolCall
    malformed: bool
    injected: bool = False
    began: float = field(default_factory=time.monotonic)


@dataclass
class _Thread:
    """One agent's conversation."""

    seen: Counter[str] = field(default_factory=Counter)
    awaited: dict[str, list[Awaited]] = field(default_factory=lambda: defaultdict(list))
    results: int = 0  # in its last request


class Transcript:
    """Not safe for threads."""

    def __init__(self, config: ExternalConfig, log: Recorder) -> None:
        self.last_words = ""  # of the main agent, in this turn
        self._config, self._log = config, log
        self._threads: dict[str, _Thread] = defaultdict(_Thread)
        self._names: dict[str | None, str] = {}
        self._wire_ids: set[str] = set()
        self._ids: set[str] = set()
        self._notes: set[str] = set()
        self._prompt = ""  # until a request has carried it

    def agent(self, key: str | None) -> str:
        """The first to ask is the main agent."""
        number = len(self._names)
        return self._names.setdefault(key, f"sub-{number}" if number else MAIN_AGENT)

    def open_turn(self, prompt: str) -> None:
        self._log.add(Message(source="user", text=prompt))
        self._prompt, self.last_words = prompt.strip(), ""

    def note(self, text: str) -> None:
        if text not in self._notes and len(self._notes) < MAX_NOTES:
            self._notes.add(text)
            self._log.add(Note(text=text))

    def unreadable(self, what: str, content: str) -> None:
        self.note(f"Not recognised, in {what}: {clip(content, KEPT_CHARACTERS)}")

    def knows(self, messages: list[Json]) -> bool:
        """Whether the call that this request ends by answering has been recorded."""
        ids = [message["tool_call_id"] for message in messages if message["role"] == "tool"]
        return not ids or ids[-1] in self._wire_ids

    def request(self, agent: str, messages: list[Json], *, has_tools: bool) -> None:
        thread = self._threads[agent]
        results = [message for message in messages if message["role"] == "tool"]
        compacted = has_tools and len(results) < thread.results
        if compacted:
            self._log.add(Compaction(agent=agent, detail="the agent shortened its conversation"))
        if has_tools:
            thread.results = len(results)
        self._answer_calls(thread, results)
        sent = Counter[str]()
        for message in messages:
            if message["role"] == "assistant" or message.get("tool_call_id") in self._wire_ids:
                continue
            text = message["content"].strip()
            sent[text] += 1
            if text and sent[text] > thread.seen[text]:
                self._say(agent, message["role"], text)
        thread.seen = sent if compacted else thread.seen | sent

    def reply(
        self, agent: str, reply: Completion, offered: set[str], unknown: list[Json]
    ) -> list[Awaited]:
        self._log.add(
            Reply(
                agent=agent,
                text=reply.text,
                reasoning=reply.reasoning,
                finish_reason=reply.finish_reason,
                prompt_tokens=reply.prompt_tokens,
                completion_tokens=reply.completion_tokens,
                cached_tokens=reply.cached_tokens,
                seconds=round(reply.seconds, 4),
            )
        )
        if unknown:
            self.unreadable("a reply", json.dumps(unknown))
        if agent == MAIN_AGENT and (reply.text.strip() or not reply.calls):
            self.last_words = reply.text
        made = []
        for call in reply.calls:
            rule = rule_for(call, self._config.tools)
            if rule is None and call.name in offered:
                self.note(
                    f"The tool '{one_line(call.name)}' is not in harness.tools, so no rule about "
                    "a kind of tool applies to it."
                )
            event = as_event(call, rule, self._unique(call.id), agent)
            self._log.add(event)
            made.append(
                Awaited(event, bool(call.problem or (offered and call.name not in offered)))
            )
            self._threads[agent].awaited[call.id].append(made[-1])
            self._wire_ids.add(call.id)
        return made

    def _unique(self, wire_id: str) -> str:
        """Servers send no id, or the same one in every reply."""
        id = wire_id
        while not id or id in self._ids:
            id = f"{id}#{len(self._ids) + 1}"
        self._ids.add(id)
        return id

    def _answer_calls(self, thread: _Thread, results: list[Json]) -> None:
        answered = []
        for message in reversed(results):  # where an id repeats, the latest result is the new one
            if waiting := thread.awaited.get(message["tool_call_id"]):
                answered.append((waiting.pop(), message))
        wording = self._config.wording
        for call, message in reversed(answered):
            result = judge(call.event, message["content"], message.get("is_error"), wording)
            facts: Json = {"seconds": round(time.monotonic() - call.began, 4)}
            if call.injected:
                facts |= {"status": "failed", "injected": True, "exit_code": None}
            elif result.status == "denied":
                reason = find(wording.denied, message["content"]) or ""
                self._blocked(result.agent, "PreToolUse", reason)
            elif call.malformed:
                facts["status"] = "malformed"
            self._log.add(result.model_copy(update=facts))

    def _say(self, agent: str, role: str, text: str) -> None:
        pieces = [text]
        if agent == MAIN_AGENT and role == "user" and self._prompt and self._prompt in text:
            # The prompt is on record since the turn opened: keep what the agent put around it.
            pieces, self._prompt = text.split(self._prompt, 1), ""
        wording = self._config.wording
        for piece in filter(None, map(str.strip, pieces)):
            if (reason := find(wording.sent_back, piece)) is not None:
                self._blocked(agent, "Stop", reason)
            if reason is not None or find(wording.from_kit, piece) is not None:
                self._log.add(Message(agent=agent, source="kit", text=piece))
            elif role == "system":
                self._log.add(Message(agent=agent, source="system", text=piece))
            else:
                self._log.add(Message(agent=agent, source="harness", text=piece))

    def _blocked(self, agent: str, event: str, reason: str) -> None:
        self._log.add(Hook(agent=agent, event=event, outcome="block", reason=reason.strip()))
