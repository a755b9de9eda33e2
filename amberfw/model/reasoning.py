"""Reasoning that a server left in the text, which is neither the answer nor a call."""

import re

_CLOSERS = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "<|channel>thought": "<channel|>",  # Gemma 4
    "[THINK]": "[/THINK]",
}
_OPENER = re.compile(r"\s*(" + "|".join(map(re.escape, _CLOSERS)) + ")")
# A tag in the middle of a line, or in quotes, is being talked about.
_LATER_BLOCK = re.compile(r"```|<tool_call>|<function=|<\|tool_call>|^<think>", re.MULTILINE)
_LONE_CLOSER = re.compile(r"^</think>|</think>(?=[ \t]*(\n|\Z|<tool_call>))", re.MULTILINE)


def split_reasoning(text: str, *, separated: bool = False) -> tuple[str, str]:
    """The answer and the reasoning. `separated` says that the server sent reasoning apart."""
    answer, thoughts, position = [], [], 0
    # Qwen's templates open the tag in the prompt, so the reply holds only its end.
    lone = None if separated else _LONE_CLOSER.search(text)
    if lone and "<think>" not in text[: lone.start()]:
        thoughts.append(text[: lone.start()])
        position = lone.end()
    while opener := _OPENER.match(text, position) or _later_block(text, position):
        answer.append(text[position : opener.start()])
        closer = _CLOSERS[opener[0].strip()]
        end = text.find(closer, opener.end())
        end = len(text) if end < 0 else end
        thoughts.append(text[opener.end() : end])
        position = end + len(closer)
    if not thoughts:
        return text, ""
    answer.append(text[position:])
    return "".join(answer).strip(), "\n".join(thought.strip() for thought in thoughts)


def _later_block(text: str, position: int) -> re.Match[str] | None:
    """A think tag that starts a line, unless code or a call comes first and may hold it."""
    found = _LATER_BLOCK.search(text, position)
    return found if found and found[0] == "<think>" else None
