"""An agent that is a program of its own, as a harness."""

from contextlib import AbstractContextManager

from amberfw.config.external import ExternalConfig
from amberfw.config.model import ModelConfig
from amberfw.errors import AmberError
from amberfw.harness.base import Attempt, Task


class ExternalHarness:
    def __init__(self, config: ExternalConfig) -> None:
        self._config = config

    @property
    def abilities(self) -> frozenset[str]:
        return frozenset()

    def preflight(self, model: ModelConfig) -> str | None:
        raise AmberError("External harnesses cannot run yet. Use harness=v4.")

    def attempt(self, task: Task) -> AbstractContextManager[Attempt]:
        raise AmberError("External harnesses cannot run yet. Use harness=v4.")

    def close(self) -> None:
        pass
