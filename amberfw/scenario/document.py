"""Reading a YAML file as people write and save it."""

import re
from collections.abc import Hashable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from amberfw.errors import UsageError, yaml_fix
from amberfw.text import decode

if TYPE_CHECKING:
    _SafeLoader = yaml.SafeLoader
else:
    _SafeLoader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)

MAX_BYTES = 2**20
MAX_VALUES = 100_000
_TAG = "tag:yaml.org,2002:"


class WrittenFloat(float):
    """A number that remembers its spelling: where text is wanted, 1.10 is not 1.1."""

    written: str

    def __str__(self) -> str:
        return self.written


def _written_float(loader: "_Loader", node: yaml.ScalarNode) -> WrittenFloat:
    number = WrittenFloat(loader.construct_yaml_float(node))
    number.written = node.value
    return number


class _Loader(_SafeLoader):
    """Reads `no`, `on`, `010`, `12:30` and dates as the text they are; refuses a repeated key."""

    yaml_implicit_resolvers = {
        first: [r for r in rules if r[0].removeprefix(_TAG) in ("null", "merge")]
        for first, rules in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if (name := str(key.value)) in seen:
                raise yaml.MarkedYAMLError(None, None, f"`{name}` is given twice", key.start_mark)
            seen.add(name)
        return super().construct_mapping(node, deep)


_Loader.add_constructor(_TAG + "float", _written_float)
for _kind, _pattern in {
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9]\d*)",
    "float": r"[-+]?\d+\.\d+([eE][-+]?\d+)?",
}.items():
    _Loader.add_implicit_resolver(_TAG + _kind, re.compile(f"^(?:{_pattern})$"), None)


def read_document(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UsageError(f"{path} is larger than 1 MiB. Move long texts into hidden/.")
        text = decode(path.read_bytes())
        document = yaml.load(text, _Loader)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise UsageError(f"{path}{line}: {error.problem}. {yaml_fix(text)}") from error
    except yaml.YAMLError as error:
        raise UsageError(f"{path} is not a text file. Save it as UTF-8.") from error
    if not isinstance(document, dict):
        raise UsageError(f"{path} should hold fields such as `title:` and `prompt:`. Add them.")
    values: list[Any] = [document]
    for value in values:
        if len(values) > MAX_VALUES:
            raise UsageError(f"{path} expands to over {MAX_VALUES:,} values. Use fewer aliases.")
        if isinstance(value, dict | list):
            values.extend(value.values() if isinstance(value, dict) else value)
    return document
