"""The bounds of one trial."""

from pydantic import PositiveFloat, PositiveInt

from amberfw.config.base import Settings


class Limits(Settings):
    steps: PositiveInt = 60  # model replies, a sub-agent's included
    seconds: PositiveFloat = 1800
    tokens: PositiveInt | None = None  # prompt and completion, summed over steps
    command_seconds: PositiveFloat = 60
    output_chars: PositiveInt = 16000  # of one tool result
