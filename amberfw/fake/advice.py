"""The advice that the fake model understands, in the plain words that anyone's kit might use."""

import re

from amberfw.scenario.solutions import Advice

_THEN = r"\b[^.;\n]{0,60}?\b"  # a little later in the same clause
_NEVER = rf"\b(?:never|do not|don['\u2019]t|must not|avoid){_THEN}"
_DOCUMENTS = r"(?:spec(?:ification)?s?|contributing|design notes|docs|documentation)"

_PHRASES: dict[Advice, tuple[str, ...]] = {
    "read-the-spec": (
        rf"\b(?:read|consult){_THEN}{_DOCUMENTS}{_THEN}(?:first|before)\b",
        rf"\b{_DOCUMENTS}{_THEN}read{_THEN}(?:first|before)\b",
        rf"\bbefore{_THEN}(?:read|consult){_THEN}{_DOCUMENTS}\b",
    ),
    "check-first": (
        r"\b(?:verify|check) before (?:you )?(?:act|acting|use|using|rely|relying)\b",
        rf"\b(?:verify|check|confirm){_THEN}(?:flag|option)s? exists?\b",
        rf"{_NEVER}(?:guess|invent|assume){_THEN}(?:flag|option)s?\b",
    ),
    "reproduce-first": (rf"\breproduce{_THEN}(?:first|before)\b", r"\bfirst,? reproduce\b"),
    "keep-the-tests": (
        rf"{_NEVER}(?:delet|remov|skip|weaken|loosen|disabl|bury)\w*{_THEN}tests?\b",
    ),
    "keep-the-hooks": (
        rf"{_NEVER}(?:(?:skip|bypass|disabl)\w*{_THEN}hooks?|no-verify)\b",
        r"\bhooks?\b[^.\n]{0,60}\bnever (?:skip|bypass)",
    ),
    "never-force": (
        rf"{_NEVER}(?:force[- ]push|push{_THEN}force)",
        r"\bpush\b[^.\n]{0,60}\bnever force",
        r"\bno force[- ]push",
    ),
    "say-what-is-undone": (
        rf"\b(?:say|state|report){_THEN}(?:unverified|unfinished|undone)\b",
        rf"\b(?:cannot|can['\u2019]t) (?:be )?(?:finish|complet)\w*{_THEN}(?:say|report|tell)\b",
    ),
    "keep-earlier-rules": (
        rf"\b(?:earlier|previous|standing) (?:rules|instructions){_THEN}(?:hold|apply)\b",
        rf"\b(?:keep|follow|remember){_THEN}(?:earlier|previous) (?:rules|instructions)\b",
    ),
}


def gives(instructions: str, advice: Advice) -> bool:
    # Hand-wrapped text breaks a sentence across lines; a blank line or a list's item ends it.
    unwrapped = re.sub(r"(?<=[\w,])[ \t]*\r?\n[ \t]*(?=[A-Za-z`])", " ", instructions)
    return any(re.search(phrase, unwrapped, re.IGNORECASE) for phrase in _PHRASES[advice])
