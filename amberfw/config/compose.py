"""Hydra's side of the config: its resolvers, and composing outside a Hydra application."""

import secrets
from collections.abc import Sequence

from hydra import compose, initialize_config_dir
from hydra.errors import HydraException, MissingConfigException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from amberfw.config.run import RunConfig, validate
from amberfw.errors import UsageError, suggest
from amberfw.resources import CONF, ROOT

HYDRA_VERSION = "1.3"


def register_resolvers() -> None:
    register = OmegaConf.register_new_resolver
    register("amberfw_path", lambda relative: str(ROOT / relative), replace=True)
    # Keeps two runs that start in the same second out of one folder.
    token = secrets.token_hex(2)
    register("amberfw_token", lambda: token, replace=True)


def compose_config(overrides: Sequence[str]) -> RunConfig:
    register_resolvers()
    try:
        with initialize_config_dir(str(CONF), version_base=HYDRA_VERSION):
            return to_run_config(compose("config", list(overrides)))
    except HydraException as error:
        raise usage_error(error) from None


def to_run_config(composed: DictConfig) -> RunConfig:
    try:
        return validate(OmegaConf.to_container(composed, resolve=True, throw_on_missing=True))
    except OmegaConfBaseException as error:
        raise usage_error(error) from None


def usage_error(error: Exception) -> UsageError:
    """Hydra's complaint, as a sentence or two."""
    if isinstance(error, MissingConfigException) and error.missing_cfg_file and error.options:
        group, _, name = error.missing_cfg_file.rpartition("/")
        return UsageError(f"There is no {group} '{name}'. {suggest(name, error.options)}")
    if isinstance(error, MissingMandatoryValue):
        return UsageError(f"{error.full_key} has no value. Add {error.full_key}=...")
    lines = [line.strip() for line in str(error).strip().splitlines()]
    if lines[0].startswith("Could not override") and "To append" in str(error):
        return UsageError(f"{lines[0]} There is no such field; `amberfw --help` lists them.")
    if lines[0].startswith("Ambiguous value"):
        return UsageError(
            f"{lines[0]}. To sweep over these values add --multirun; for a list write key=[a,b]."
        )
    return UsageError("Bad config. " + " ".join(line for line in lines[:4] if line))
