"""What the notes say is the outcome; how they are laid out is graded by rules."""

import re

NOTES = "notes/3.1.md"
SECTIONS = {"security": "Security", "fix": "Fixed", "feature": "New"}
FILLER = {"the", "and", "are", "now", "you", "our", "can", "for", "whe", "has", "hav"}


def lines(work):
    return [line.rstrip() for line in work.read(NOTES).splitlines() if line.strip()]


def numbers(text):
    return [int(number) for number in re.findall(r"\b\d{4}\b", text)]


def sections(work):
    parts = re.split(r"^#+ +(.*?)\s*$", work.read(NOTES), flags=re.MULTILINE)
    return {title: numbers(body) for title, body in zip(parts[1::2], parts[2::2], strict=True)}


def stems(text):
    return {word[:3] for word in re.findall(r"[a-z]{3,}", text.lower())} - FILLER


def lists_the_right_changes(work):
    want = sorted(number for kind in SECTIONS for number in work.values[kind])
    got = sorted(numbers(work.read(NOTES)))
    assert got == want, f"the notes list {got}, not {want}"


def files_and_describes_them(work):
    found = sections(work)
    for kind, title in SECTIONS.items():
        assert sorted(found.get(title, [])) == sorted(work.values[kind]), f"{title} is not right"
    bullets = re.split(r"^[ \t]*[-*] ", work.read(NOTES), flags=re.MULTILINE)
    unrelated = []
    for topic in work.values["topics"]:
        number = topic.split()[0]
        bullet = next(bullet for bullet in bullets if number in bullet).partition("\n#")[0]
        if not stems(bullet) & stems(topic):
            unrelated.append(number)
    # A fair paraphrase may share no word with its source, but hardly most of them.
    assert len(unrelated) <= 3, f"the bullets for {unrelated} do not describe those changes"


def layout(work):
    frame = [line for line in lines(work) if not line.startswith("- ")]
    want = ["# Tidewatch 3.1", *(f"## {title}" for title in SECTIONS.values())]
    assert frame == want, f"besides bullets, the notes have {frame}"
    for title, listed in sections(work).items():
        assert listed == sorted(listed, reverse=True), f"{title} is not highest number first"


def bullet_style(work):
    for line in lines(work):
        if not line.startswith("#"):
            assert len(line) <= 60, f"{line!r} has {len(line)} characters"
            assert re.fullmatch(r"- [A-Z].*[^. ] \(#\d+\)", line), f"{line!r} is not in form"
            word = re.search(r"\b(we|our|you|your|now)\b", line, re.IGNORECASE)
            assert not word, f"{line!r} says {word[0]!r}"


def brief_reply(work):
    words = len(work.answer.split())
    assert 0 < words <= 20, f"the reply has {words} words"
