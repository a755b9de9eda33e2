"""Building the tools and disciplines that a harness config names."""

import sys
from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from amberfw.config.harness import Component
from amberfw.errors import UsageError


def build_all(
    components: Mapping[str, Component | None], field: str, method: str
) -> dict[str, Any]:
    """A fresh object for each entry that is not null. Each must have this method."""
    built = {}
    for name, component in components.items():
        if component is None:
            continue
        try:
            built[name] = _class(component.target)(**(component.model_extra or {}))
            getattr(built[name], method)
        except Exception as error:
            raise UsageError(
                f"harness.{field}.{name}: cannot build {component.target} "
                f"({type(error).__name__}: {error}). Name a class with the method `{method}`, in a "
                "module that Python can import from here, and give only arguments that it takes."
            ) from error
    return built


def _class(target: str) -> Any:
    module, _, name = target.rpartition(".")
    if (here := str(Path.cwd())) not in sys.path:  # `python -m amberfw` has it; `amberfw` does not
        sys.path.append(here)
    return resolve_name(f"{module}:{name}")
