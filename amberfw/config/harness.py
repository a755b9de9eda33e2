"""The `harness` group, for the built-in loop."""

from typing import Literal

from pydantic import ConfigDict, Field

from amberfw.config.base import Settings
from amberfw.config.limits import Limits


class Component(Settings):
    """A class to build for each agent. The other fields are its arguments."""

    model_config = ConfigDict(extra="allow", populate_by_name=True)

    target: str = Field(alias="_target_")


class Prompts(Settings):
    """Jinja templates, given `workspace` and `tools`."""

    system: str
    sub_agent: str


class BuiltinConfig(Settings):
    kind: Literal["builtin"]
    label: str
    prompts: Prompts
    # By name, so that a variant can add one, or remove one with null.
    tools: dict[str, Component | None]
    disciplines: dict[str, Component | None] = {}
    limits: Limits
    compact_at: float = Field(gt=0, le=1)
    resend_reasoning: bool
    normalise_paths: bool
    recover_text_calls: bool
    drain_stream: bool
