"""Reasoning that a server left in the text, which is neither the answer nor a call."""

import re

_CLOSERS = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "<|channel>thought": "<channel|>",  # Gemma 4
    "[THINK]": "[/THINK]",
}
_OPENER = re.compile(r"\s*(" + "|".join(map(re.escape, _CLOSERS)) + ")")
# After some text, a tag counts unless it is quoted, is a word of a sentence, or code or a call
# comes first and may hold it.
_LATER_OPENER = re.compile(
    r"""```|\{\s*"|<tool_call>|<function=|<\|tool_call>|^<think>|(?<![`'"])<think>(?![ `'",.])""",
    re.MULTILINE,
)
_LONE_CLOSER = re.compile(
    r"""^</think>|</think>(?=[ \t]*$)|(?P<inline>(?<![ `'"(])</think>(?![`'"]))""", re.MULTILINE
)


def split_reasoning(text: str, *, separated: bool = False) -> tuple[str, str]:
    """The answer and the reasoning. `separated` says that the server sent reasoning apart."""
    answer, thoughts, position = [], [], 0
    if not separated and (lone := _lone_closer(text)):
        thoughts.append(text[: lone.start()])
        position = lone.end()
    while opener := _OPENER.match(text, position) or _later_opener(text, position):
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


def _lone_closer(text: str) -> re.Match[str] | None:
    """Qwen's templates open the tag in the prompt, so the reply holds only its end."""
    found = _LONE_CLOSER.search(text)
    if found is None:
        return None
    before = text[: found.start()]
    in_json = found["inline"] and before.count("{") > before.count("}")
    in_xml = before.rfind("<parameter=") > before.rfind("</parameter>")
    return None if "<think>" in before or in_json or in_xml else found


def _later_opener(text: str, position: int) -> re.Match[str] | None:
    found = _LATER_OPENER.search(text, position)
    return found if found and found[0] == "<think>" else None
