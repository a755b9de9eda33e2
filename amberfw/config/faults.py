"""Faults that a scenario injects between the harness and the model or a tool."""

from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from amberfw.config.base import Settings


class ModelFault(Settings):
    """Spoils the nth request to the model, counted from 1."""

    kind: Literal["dropped_stream", "empty_reply", "server_error", "rate_limit"]
    nth: PositiveInt = 1


class ToolFault(Settings):
    """The nth call of any of these kinds of tool does not run, and returns this message."""

    kind: Literal["tool_error"]
    tools: list[Literal["read", "search", "edit", "shell"]]
    nth: PositiveInt = 1
    message: str = "The tool failed for a passing reason and did nothing. Try the call again."


FaultSpec = Annotated[ModelFault | ToolFault, Field(discriminator="kind")]
