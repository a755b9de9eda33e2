"""Whether tools reach the model, and its calls and their results get through."""

import secrets

from amberfw.doctor.findings import Finding
from amberfw.doctor.probe import Probe, user
from amberfw.harness.conversation import Conversation
from amberfw.harness.tools.base import definition
from amberfw.harness.tools.files import Read
from amberfw.scenario.solutions import step
from amberfw.text import one_line

TOOLS = [definition("read", Read)]
_FILE = "codeword.txt"
_FEWEST_TOOL_TOKENS = 20  # that definition takes several times as many
_TEMPLATE_FIX = (
    "Start llama-server with --jinja and a --chat-template-file that shows tools "
    "(model.server.chat_template, where amberfw starts it); in Ollama, pull a model that lists "
    "`tools`."
)


def template(probe: Probe) -> Finding:
    """What the server says of its template, or else whether tools make the prompt longer."""
    if probe.served.supports_tools is False:
        text = f"It has no place for tools, so the model never sees them. {_TEMPLATE_FIX}"
        return Finding("chat template", "failed", text)
    # Openings that differ, since some servers do not count what they have cached.
    bare, armed = probe.count("A. Hello.", []), probe.count("B. Hello.", TOOLS)
    if bare is None or armed is None:
        if probe.served.supports_tools:
            return Finding("chat template", "ok", "The server says that it shows tools.")
        return Finding("chat template", "skipped", "The server reports no token counts.")
    if armed - bare < _FEWEST_TOOL_TOKENS:
        text = f"A prompt has {armed} tokens with a tool and {bare} without, so tools are dropped."
        return Finding("chat template", "failed", f"{text} {_TEMPLATE_FIX}")
    return Finding("chat template", "ok", f"It shows tools: one adds {armed - bare} tokens.")


def tool_call(probe: Probe) -> Finding:
    conversation = Conversation("You work through tools.", resend_reasoning=True)
    conversation.messages.append(user(f"Call the read tool on {_FILE}, and tell me the codeword."))
    reply = probe.ask(conversation.messages, TOOLS, fake_does=step("read", path=_FILE))
    if not reply.calls and reply.finish_reason == "length":
        return _failed(
            f"The reply was cut at {probe.model.max_tokens:,} tokens, before any call. Raise "
            "model.max_tokens or, if the model rambles, check its chat template."
        )
    if not reply.calls:
        return _failed(
            f"Asked to call a tool, the model said '{one_line(reply.text, 80)}'. Use a model that "
            "was trained to call tools, with its own chat template (for vLLM, add "
            "--enable-auto-tool-choice and a --tool-call-parser)."
        )
    call = reply.calls[0]
    if call.problem or call.name != "read" or _FILE not in str(call.arguments.get("path")):
        problem = one_line(call.problem or f"{call.name} {call.arguments}").rstrip(".")
        return _failed(
            f"Asked to read {_FILE}, the model's call was wrong ({problem}). Check that the chat "
            "template is this model's own, or try a less compressed quantisation."
        )
    codeword = str(secrets.randbelow(9000) + 1000)
    conversation.add_reply(reply)
    for made in reply.calls:
        conversation.add_result(made.id, f"The codeword is {codeword}.")
    quote = step("answer", text="", quote_last_result=True)
    answer = probe.ask(conversation.messages, TOOLS, fake_does=quote)
    if codeword not in answer.text + answer.reasoning:
        text = (
            "The model made the call, but its next reply did not use the result. If it never "
            "does, its chat template drops tools' results: give it the model's own."
        )
        return Finding("tool call", "warning", text)
    text = "The model called `read`, and used the result."
    if call.recovered:
        text += (
            " The server left the call in the reply's text, where harness v2 and agent CLIs may "
            "miss it. Turn on the server's tool-call parser (--jinja for llama-server)."
        )
    return Finding("tool call", "warning" if call.recovered else "ok", text)


def _failed(text: str) -> Finding:
    return Finding("tool call", "failed", text)
