"""Calling chiron's guard in this process."""

import json
import re
import sys
from pathlib import Path

from amberfw.resources import KITS

sys.path.insert(0, str(KITS / "chiron"))

from chiron import inventory, wire
from chiron.guard import objection
from chiron.tools import actions_of

__all__ = ["CASES", "cases", "inventory", "rule_for", "rule_for_call", "wire"]

CASES = Path(__file__).parent.parent / "chiron" / "cases"


def cases(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def rule_for(command, project="/project"):
    """The rule that denies a shell command, or None."""
    return rule_for_call("Bash", {"command": command}, project)


def rule_for_call(tool, given, project):
    reason = objection(actions_of(tool, given, str(project)), str(project))
    return reason and re.search(r"\((.*?)\)", reason)[1]
