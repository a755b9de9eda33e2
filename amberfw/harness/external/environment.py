"""The environment and the home folder in which an agent starts."""

from dataclasses import dataclass
from functools import cache

from jinja2 import StrictUndefined, Template, TemplateError

from amberfw.config.external import ExternalConfig
from amberfw.config.model import ModelConfig
from amberfw.errors import UsageError


@dataclass(frozen=True)
class Environment:
    env: dict[str, str]
    files: dict[str, str]  # by absolute path


def environment_for(
    config: ExternalConfig, model: ModelConfig, *, home: str, root_url: str, key: str
) -> Environment:
    values = {
        "base_url": f"{root_url}/v1",
        "home": home,
        "model": model.name,
        "context_window": model.context_window,
        "max_tokens": model.max_tokens,
        "temperature": model.temperature,
        "stall_seconds": model.stall_seconds,
        "limits": config.limits,
    }

    def render(field: str, text: str) -> str:
        try:
            return _template(text).render(values)
        except (TemplateError, TypeError) as error:
            raise UsageError(
                f"harness.{field}: {error}. It is a Jinja template, given {', '.join(values)}; "
                "put literal braces between {% raw %} and {% endraw %}."
            ) from error

    env = {
        "OPENAI_BASE_URL": f"{root_url}/v1",
        "OPENAI_API_BASE": f"{root_url}/v1",
        "OPENAI_API_KEY": key,
        "OPENAI_MODEL": model.name,
        "ANTHROPIC_BASE_URL": root_url,
        "ANTHROPIC_API_KEY": key,
        "ANTHROPIC_MODEL": model.name,
        "AMBERFW_MODEL": model.name,
    } | {name: render(f"env.{name}", text) for name, text in config.env.items()}
    files = {f"{home}/{path}": render(f"files.{path}", text) for path, text in config.files.items()}
    return Environment({name: value for name, value in env.items() if value}, files)


@cache
def _template(text: str) -> Template:
    template: Template = Template(text, undefined=StrictUndefined, keep_trailing_newline=True)
    return template
