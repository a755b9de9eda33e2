"""Reading and validating documents, with errors that name the file."""

import json
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from amberfw.errors import UsageError, explain
from amberfw.text import decode

Json = dict[str, Any]
M = TypeVar("M", bound=BaseModel)


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes())
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error


def read_versioned(path: Path, newest: int, fix: str) -> object:
    """A JSON file that amberfw wrote, in a format no later than `newest`."""
    try:
        document = json.loads(read_text(path))
    except ValueError as error:
        raise UsageError(f"{path} is not valid JSON ({error}). {fix}") from error
    if isinstance(document, dict):
        refuse_newer(document.get("format_version"), newest, path)
    return document


def refuse_newer(version: object, newest: int, path: Path) -> None:
    if isinstance(version, int) and version > newest:
        raise UsageError(f"{path} was written by a newer amberfw. Upgrade to read it.")


def validated(shape: type[M], document: object, where: object, fix: str = "") -> M:
    try:
        return shape.model_validate(document)
    except ValidationError as error:
        raise UsageError(f"{where}: {explain(error)} {fix}".rstrip()) from error
