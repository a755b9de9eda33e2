"""sweep.json: a sweep's jobs, written before the first of them so that any can be resumed."""

import json
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from amberfw.errors import UsageError, explain
from amberfw.results.files import write_atomically
from amberfw.results.records import Record
from amberfw.text import decode

PLAN = "sweep.json"
FORMAT_VERSION = 1


class PlannedJob(Record):
    folder: str  # this and `baseline` are relative to the sweep's
    baseline: str | None = None
    overrides: list[str]
    config: dict[str, Any]  # resolved
    fingerprint: dict[str, str]


class Plan(Record):
    format_version: int = FORMAT_VERSION
    id: str
    working_folder: str  # what the configs' relative paths start from
    jobs: list[PlannedJob]  # in the order in which they run


def write_plan(folder: Path, plan: Plan) -> None:
    write_atomically(folder / PLAN, plan.model_dump_json(indent=1) + "\n")


def read_plan(folder: Path) -> Plan:
    path, fix = folder / PLAN, "Restore the file, or resume the sweep's runs one by one."
    try:
        document = json.loads(decode(path.read_bytes()))
        version = document.get("format_version") if isinstance(document, dict) else None
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise UsageError(f"{path} was written by a newer amberfw. Upgrade to read it.")
        plan = Plan.model_validate(document)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    except ValidationError as error:
        raise UsageError(f"{path}: {explain(error)} {fix}") from None
    except ValueError as error:
        raise UsageError(f"{path} is not valid JSON ({error}). {fix}") from None
    if not plan.jobs:
        raise UsageError(f"{path} lists no job. {fix}")
    return plan
