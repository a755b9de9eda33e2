"""Field types that configs, scenarios and kits share."""

import re
from typing import Annotated, Literal

from pydantic import BeforeValidator

ToolKind = Literal["read", "search", "edit", "shell", "plan", "delegate", "other"]


def as_text(value: object) -> object:
    """YAML reads `model.name=7` and `equals: 42` as numbers."""
    return str(value) if isinstance(value, int | float) and not isinstance(value, bool) else value


def compiles(pattern: str, *, fix: str = "correct it") -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"not a regular expression ({error}); {fix}") from error
    return pattern


Text = Annotated[str, BeforeValidator(as_text)]
