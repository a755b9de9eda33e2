"""Composing a config with Hydra, which here writes nothing and runs nothing."""

import difflib
import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml
from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.utils import JobRuntime, setup_globals
from hydra.errors import HydraException, MissingConfigException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from amberfw.config.source import own_conf, register_source
from amberfw.errors import UsageError, suggest
from amberfw.resources import CONF, ROOT

if TYPE_CHECKING:
    from amberfw.config.run import RunConfig

HYDRA_VERSION = "1.3"


class Composer:
    """The three arguments are Hydra's --config-dir, --config-path and --config-name."""

    def __init__(
        self, extra: str | Path | None = None, primary: str | None = None, name: str | None = None
    ) -> None:
        version.setbase(HYDRA_VERSION)
        setup_globals()  # type: ignore[no-untyped-call, unused-ignore]
        JobRuntime().set("name", "amberfw")
        register_resolvers()
        OmegaConf.register_new_resolver("hydra", _hydra_field, replace=True)
        search_path = create_config_search_path(_folder(primary) if primary else str(CONF))
        if extra := extra or own_conf():
            before_schema = SearchPathQuery(provider="schema")
            search_path.prepend("command-line", f"file://{_folder(extra)}", before_schema)
        self.loader, self._name = ConfigLoaderImpl(search_path), name or "config"

    def compose(self, overrides: Sequence[str]) -> DictConfig:
        with usage_errors():
            return self.loader.load_configuration(self._name, list(overrides), RunMode.RUN)


def register_resolvers() -> None:
    register_source()
    register = OmegaConf.register_new_resolver
    register("amberfw_path", lambda relative: str(ROOT / relative), replace=True)
    # Keeps two runs that start in the same second out of one folder.
    token = secrets.token_hex(2)
    register("amberfw_token", lambda: token, replace=True)


def compose_config(overrides: Sequence[str]) -> "RunConfig":
    return to_run_config(Composer().compose(overrides))


def to_run_config(composed: DictConfig) -> "RunConfig":
    from amberfw.config.run import validate  # --help needs no pydantic

    keys = [str(key) for key in composed if key not in ("hydra", "sweep")]
    return validate({key: resolved(composed, key) for key in keys})


def resolved(composed: DictConfig, key: str) -> Any:
    """One field of the config, as plain containers."""
    with usage_errors():
        value = OmegaConf.select(composed, key, throw_on_missing=True)
        if OmegaConf.is_config(value):
            return OmegaConf.to_container(value, resolve=True, throw_on_missing=True)
        return value


@contextmanager
def usage_errors() -> Iterator[None]:
    try:
        yield
    except (HydraException, OmegaConfBaseException, yaml.YAMLError, ValueError) as error:
        raise usage_error(error) from None


def usage_error(error: BaseException) -> UsageError:
    """Hydra's complaint, as a sentence or two."""
    if isinstance(error, MissingConfigException) and error.missing_cfg_file:
        group, _, name = error.missing_cfg_file.rpartition("/")
        if group in ("hydra/launcher", "hydra/sweeper") and name.startswith(("ray", "submitit")):
            extra = name.partition("_")[0]
            return UsageError(f"That launcher is not installed. Run `pip install '.[{extra}]'`.")
        if error.options:
            hint = suggest(name, error.options)
            if group == "model":
                hint += " For a model that has no preset, use model=endpoint."
            return UsageError(f"There is no {group} '{name}'. {hint}")
    if isinstance(error, MissingMandatoryValue):
        return UsageError(f"{error.full_key} has no value. Add {error.full_key}=...")
    lines = [line.strip() for line in str(error).strip().splitlines()]
    if not lines:
        return usage_error(error.__cause__) if error.__cause__ else UsageError("Bad config.")
    if lines[0].startswith("Could not override") and "To append" in str(error):
        return UsageError(f"{lines[0]} There is no such field. {_field_hint(error.__cause__)}")
    if lines[0].startswith("Ambiguous value"):
        return UsageError(
            f"{lines[0]}. To sweep over these values add --multirun; for a list write key=[a,b]."
        )
    return UsageError("Bad config. " + " ".join(line for line in lines[:4] if line))


def _field_hint(refusal: BaseException | None) -> str:
    """The field of that name in some group, or else the nearest one beside it."""
    look = "`amberfw --cfg job` lists them, and a leading + adds an entry to a mapping."
    parent = getattr(refusal, "parent_node", None)
    if not isinstance(refusal, OmegaConfBaseException) or not isinstance(parent, DictConfig):
        return look
    key = str(refusal.key)
    above = str(refusal.full_key).removesuffix(key)
    fields = OmegaConf.to_container(parent)
    assert isinstance(fields, dict)
    for name, group in fields.items():
        if isinstance(group, dict) and key in group and name != "hydra":
            return f"Did you mean '{above}{name!s}.{key}'?"
    if nearest := difflib.get_close_matches(key, [str(name) for name in fields], n=1):
        return f"Did you mean '{above}{nearest[0]}'? If not, {look}"
    return look


def _hydra_field(path: str, *, _root_: DictConfig) -> Any:
    return OmegaConf.select(_root_, f"hydra.{path}")


def _folder(path: str | Path) -> str:
    if not Path(path).expanduser().is_dir():
        raise UsageError(f"The config folder {path} does not exist.")
    return os.fspath(Path(path).expanduser().absolute())
