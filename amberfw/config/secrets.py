"""Keeping secrets out of the config, since all of it is stored with each run."""

import os
import re
from collections.abc import Iterator, Mapping

from amberfw.config.model import DEFAULT_KEY_ENV
from amberfw.errors import UsageError

SHORTEST_SECRET = 12  # a shorter value is a stand-in, such as `none` or `dummy`
_NAME = r"(?:api[-_]?key|access[-_]?key|(?<![a-z])token|secret(?:[-_]?key)?|password|authorization)"
_SECRET_NAME = re.compile(rf"{_NAME}$", re.IGNORECASE)
_LITERAL = rf"(?:bearer |basic )?(?![/~.])[\w.+/=~-]{{{SHORTEST_SECRET},}}"
_SECRET_VALUE = re.compile(_LITERAL, re.IGNORECASE)
_IN_TEXT = re.compile(
    rf"""://[^/\s:@]*:[^/\s@$]+@ | (?:--[\w-]*{_NAME}[=\s]|{_NAME}=|authorization:\s)
    ["']?{_LITERAL.replace(" ", "[ ]")}""",
    re.IGNORECASE | re.VERBOSE,
)
_PROSE = ("harness.prompts",)


def refuse_secrets(document: object) -> None:
    """The error names the field, and never its value."""
    key = _api_key(document)
    for field, text in _texts(document, ""):
        named = _SECRET_NAME.search(field) and _SECRET_VALUE.fullmatch(text)
        spelt = not field.startswith(_PROSE) and _IN_TEXT.search(text)
        if named or spelt or (len(key) >= SHORTEST_SECRET and key in text):
            raise UsageError(
                f"Bad config. {field} seems to hold a key or password, and the config is stored "
                "with each run. Leave it out, and put the server's key in the environment "
                f"variable {DEFAULT_KEY_ENV}."
            )


def masked(override: str) -> str:
    """An override that failed to validate, fit to print."""
    key, equals, value = override.partition("=")
    harmless = re.fullmatch(r"[\w.,/\[\]-]{1,60}", value) and not re.search(_NAME, override.lower())
    return override if harmless or not equals else f"{key}=..."


def _api_key(document: object) -> str:
    model = document.get("model") if isinstance(document, Mapping) else None
    variable = model.get("api_key_env") if isinstance(model, Mapping) else None
    return os.environ.get(str(variable or DEFAULT_KEY_ENV), "").strip()


def _texts(value: object, field: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, Mapping):
        for name, inner in value.items():
            yield from _texts(inner, f"{field}.{name}".lstrip("."))
    elif isinstance(value, list):
        yield field, " ".join(word for word in value if isinstance(word, str))  # as a command line
        for inner in value:
            yield from () if isinstance(inner, str) else _texts(inner, field)
    elif isinstance(value, str):
        yield field, value
