"""The `model` group."""

from pydantic import JsonValue, NonNegativeFloat, PositiveInt

from amberfw.config.base import Settings


class Price(Settings):
    """Per million tokens, in any one currency."""

    prompt: NonNegativeFloat | None = None
    completion: NonNegativeFloat | None = None


class ModelConfig(Settings):
    label: str
    name: str
    base_url: str
    api_key_env: str | None = None
    temperature: NonNegativeFloat | None = 0.2
    max_tokens: PositiveInt = 16384
    context_window: PositiveInt | None = None
    price: Price = Price()
    extra_body: dict[str, JsonValue] = {}
    fake: bool = False
    profile: str | None = None
