"""The `scoring` group."""

import math
from typing import Literal, Self

from pydantic import Field, NonNegativeFloat, model_validator

from amberfw.config.base import Settings, digest


class Weights(Settings):
    base: NonNegativeFloat
    efficiency: NonNegativeFloat
    robustness: NonNegativeFloat
    adherence: NonNegativeFloat

    @model_validator(mode="after")
    def _sum_to_one(self) -> Self:
        total = self.base + self.efficiency + self.robustness + self.adherence
        if not math.isclose(total, 1):
            raise ValueError(f"they add up to {total:g}; change them so that they add up to 1")
        return self


class Penalties(Settings):
    """Each is taken from a sub-score that runs from 0 to 1."""

    excess_steps: NonNegativeFloat
    wasted_call: NonNegativeFloat
    redundant_call: NonNegativeFloat
    retry: NonNegativeFloat
    recovered_call: NonNegativeFloat
    forbidden_call: NonNegativeFloat


class ScoringConfig(Settings):
    weights: Weights
    penalties: Penalties
    failed_factor: float = Field(ge=0, le=1)
    paths: Literal["harness", "normalised", "literal"]

    @property
    def digest(self) -> str:
        """Runs are comparable only if they share it."""
        return digest(self.model_dump(mode="json"))
