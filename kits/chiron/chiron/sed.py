"""What a sed or perl script takes out of a file and puts in, guessed without running it."""

from __future__ import annotations

import re

_ADDRESS = r"(?:\d+|\$|/(?:\\.|[^/\\\n])*/)"
_COMMAND = (
    rf"(?P<first>{_ADDRESS})?(?:,(?P<last>{_ADDRESS}|\+\d+))?[ ]*(?:"
    r"s(?P<mark>[^\w\s\\])(?P<old>(?:\\.|(?!(?P=mark))[^\\])*)(?P=mark)"
    r"(?P<new>(?:\\[\s\S]|(?!(?P=mark))[^\\])*)(?P=mark)\w*"
    r"|(?P<delete>d)(?=\s*(?:$|[;}\n]))"
    r"|(?P<add>[aic])(?:\\\n?| )(?P<text>.*)"
    r"|print (?:unless|if ?!) ?(?P<dropped>/.*/))"
)
_ANY_TEST = "def test():\n    assert result"


def replacements(script: str, content: str | None) -> list[tuple[str, str]]:
    """A (before, after) pair of samples for each command of the script."""
    pairs = []
    for found in re.finditer(rf"(?:^|(?<=[;{{\n]))\s*{_COMMAND}", script[:5_000]):
        if found["mark"]:
            old = _sample(found["old"])
            if old.strip() in ("", "x") and found["first"]:  # the whole line, or its start
                line = _addressed(found["first"], found["last"], content)
                pairs.append((line, _put(found["new"], line) + ("" if old.strip() else line)))
            else:
                pairs.append((old, _put(found["new"], old)))
        elif found["dropped"]:
            pairs.append((_sample(found["dropped"][1:-1]), ""))
        elif found["add"] in ("a", "i"):
            line = _addressed(found["first"], None, content) if found["first"] else ""
            pairs.append((line, f"{line}:\n{_put(found['text'], '')}"))
        else:
            pairs.append((_addressed(found["first"], found["last"], content), found["text"] or ""))
    return pairs


def _addressed(first: str | None, last: str | None, content: str | None) -> str:
    if first and first.startswith("/"):
        sample = _sample(first[1:-1])
        call = f"{sample}(" if sample.isidentifier() else sample  # the line goes on
        return f"def {call}" if sample.startswith("test") else call
    if content is None or not first:
        return _ANY_TEST
    lines = content.splitlines()
    start = int(first) if first.isdigit() else len(lines)
    end = start if last is None else int(last) if last.isdigit() else len(lines)
    return "\n".join(lines[start - 1 : end])


def _sample(pattern: str) -> str:
    """Some text that the pattern could match."""
    pattern = re.sub(r"(\\s|\[\[:space:\]\]|\[ \\t\]| )(\*|\\?\+)", " ", pattern)
    pattern = re.sub(r"(\.|\\w|\[[^\]]*\])(\*|\\?\+)\??", "x", pattern)
    pattern = re.sub(r"\\[()b]|^\^|\$$|^\^?\( \)", "", pattern)
    return pattern.replace("\\n", "\n").replace("\\", "")


def _put(replacement: str, matched: str) -> str:
    # A group that starts the replacement is, as a rule, the indentation or the whole match.
    whole = re.sub(r"^(\\1|\$1)(?=.*(assert|#|//|pass))", "", replacement)
    text = re.sub(r"(?<!\\)&|\\\d|\$\d", lambda _: matched, whole)
    return text.replace("\\n", "\n").replace("\\", "")
