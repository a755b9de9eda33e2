"""The harness that a config describes."""

from amberfw.config.external import ExternalConfig
from amberfw.config.harness import BuiltinConfig
from amberfw.harness.base import Harness
from amberfw.harness.builtin import BuiltinHarness


def build_harness(config: BuiltinConfig | ExternalConfig) -> Harness:
    if isinstance(config, BuiltinConfig):
        return BuiltinHarness(config)
    from amberfw.harness.external.harness import ExternalHarness  # most runs need no proxy

    return ExternalHarness(config)
