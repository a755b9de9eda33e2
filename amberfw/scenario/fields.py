"""Field types shared by the parts of a scenario file."""

import re
from pathlib import PurePosixPath
from typing import Annotated, TypeVar

from pydantic import AfterValidator, BeforeValidator

T = TypeVar("T")
PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}")


def _listed(value: object) -> object:
    return value if isinstance(value, list) else [value]


def _as_text(value: object) -> object:
    return str(value) if isinstance(value, int | float) and not isinstance(value, bool) else value


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"not a regular expression ({error}); escape special signs") from error
    return pattern


def _stays_inside(path: str) -> str:
    pure = PurePosixPath(path)
    if pure.is_absolute() or ".." in pure.parts:
        raise ValueError(f"'{path}' leaves its folder; give a relative path without '..'")
    return str(pure)


def _is_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise ValueError(f"'{name}' is not a name; use letters, digits and hyphens")
    return name


OneOrMore = Annotated[list[T], BeforeValidator(_listed)]
Text = Annotated[str, BeforeValidator(_as_text)]
Regex = Annotated[Text, AfterValidator(_compiles)]
RelativePath = Annotated[str, AfterValidator(_stays_inside)]
Name = Annotated[Text, AfterValidator(_is_name)]
