"""Config files for Hydra, read as people save them."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import yaml
from hydra._internal.core_plugins import file_config_source
from hydra._internal.sources_registry import SourcesRegistry
from hydra.core.plugins import Plugins
from hydra.plugins.config_source import ConfigResult
from omegaconf import OmegaConf
from omegaconf._utils import get_yaml_loader

from amberfw.errors import UsageError, yaml_fix
from amberfw.resources import CONF
from amberfw.text import decode, one_line

_LABELLED = ("model", "harness", "suite")
_Loader = get_yaml_loader()
if yaml.__with_libyaml__:  # OmegaConf's rules on the C parser, which is ten times as fast
    _Loader = type("Loader", (yaml.CSafeLoader, _Loader), {})


def own_conf() -> Path | None:
    """The user's conf/, which composes with ours as if --config-dir had named it."""
    folder = Path("conf").resolve()
    return folder if folder.is_dir() and folder != CONF else None


class FileConfigSource(file_config_source.FileConfigSource):
    """Hydra's own takes only UTF-8 and .yaml, and misses `# @package` after a byte order mark."""

    def _normalize_file_name(self, filename: str) -> str:  # type: ignore[override]
        stem = filename.removesuffix(".yaml").removesuffix(".yml")
        names = (f"{stem}.yaml", f"{stem}.yml")
        return next((name for name in names if Path(self.path, name).is_file()), names[0])

    def load_config(self, config_path: str) -> ConfigResult:
        file = Path(self.path, self._normalize_file_name(config_path))
        try:
            text = decode(file.read_bytes())
        except FileNotFoundError:
            return super().load_config(config_path)
        except OSError as error:
            raise UsageError(f"Cannot read {file}: {error.strerror}.") from None
        _refuse_hidden_twin(file, text)
        header = self._get_header_dict(text.lstrip().removeprefix("---"))
        if config_path.startswith("experiment/"):  # it could mean nothing else
            header["package"] = header["package"] or "_global_"
        document = _parse(text, file)
        labelled = Path(config_path).parent.as_posix() in _LABELLED and not header["package"]
        if labelled and isinstance(document, dict):
            document = {"label": file.stem, **document}  # or it would pass for its parent
        return ConfigResult(
            config=OmegaConf.create(document),
            path=f"{self.scheme()}://{self.path}",
            provider=self.provider,
            header=header,
        )


def register_source() -> None:
    Plugins.instance()  # which registers Hydra's own
    SourcesRegistry.instance().types["file"] = FileConfigSource


def _refuse_hidden_twin(file: Path, text: str) -> None:
    """Hydra would take the bundled option, and pass over the user's without a word."""
    if (own := own_conf()) and file.is_relative_to(CONF) and file.parent != CONF:
        for suffix in (".yaml", ".yml"):
            twin = (own / file.relative_to(CONF)).with_suffix(suffix)
            if twin.is_file() and decode(twin.read_bytes()) != text:
                raise UsageError(
                    f"{twin} has the name of a bundled option, which hides it. Rename it, and "
                    f"start it with `defaults: [{file.stem}, _self_]` to build on that one."
                )


@lru_cache(maxsize=256)  # a sweep reads the same files for every job
def _parse(text: str, file: Path) -> Any:
    try:
        document = yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise UsageError(f"{file}{line}: {error.problem}. {yaml_fix(text)}") from None
    except yaml.YAMLError as error:
        raise UsageError(f"{file} is not YAML ({one_line(str(error))}).") from None
    if not isinstance(document, dict | list | None):
        raise UsageError(f"{file} holds no fields. Write a `name: value` on each line.")
    return document or {}
