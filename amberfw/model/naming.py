"""Whether a name that a server reports is the model that the config means."""

import re

from amberfw.config.model import ModelConfig, Preset


def file_name(path: str) -> str:
    """The last part of a path, which may be from a server on Windows."""
    return re.split(r"[/\\]", path)[-1]


def active_preset(model: ModelConfig) -> Preset | None:
    """The preset's rule, unless the user has pointed at a name or a file of their own."""
    preset = model.preset
    return preset if preset and preset.name == model.name and not model.file else None


def is_meant(model: ModelConfig, reported: list[str]) -> bool:
    """Whether a served model that goes by these names is the config's."""
    if preset := active_preset(model):
        return preset.name in reported or _fits(preset, reported)
    return any(_is_named(model.file or model.name, name) for name in reported)


def _is_named(name: str, reported: str) -> bool:
    """The same name, but for case, folders, `.gguf` and Ollama's `:latest`."""
    return _plain(name) == _plain(reported) or (
        _plain(file_name(name)) == _plain(file_name(reported))
        and (".gguf" in (name + reported).lower() or name == file_name(name))
    )


def _fits(preset: Preset, reported: list[str]) -> bool:
    """Whether the names of one served model, taken together, have the preset's words."""
    described = " / ".join(map(_telling_parts, reported)).lower()
    has_all = all(_holds(described, word) for word in preset.has)
    return has_all and not any(_holds(described, word) for word in preset.lacks)


def quantisation(name: str) -> str | None:
    pattern = (
        r"(?<![a-z0-9])(?:[it]?q\d(?:_[a-z0-9]{1,3}(?![a-z0-9]))*|b?f16|f32|mxfp4)(?![a-z0-9])"
    )
    found = re.findall(pattern, file_name(name).lower())
    return found[-1].upper() if found else None


def _plain(name: str) -> str:
    return name.lower().removesuffix(".gguf").removesuffix(":latest")


def _telling_parts(path: str) -> str:
    """The file, and its repository's folder: often only that says MTP."""
    *folders, name = re.split(r"[/\\]", path)
    return " / ".join([*(f for f in folders if re.search(r"\db.*gguf$", f.lower())), name])


def _holds(described: str, word: str) -> bool:
    """`gemma-4` is in `Gemma4:12b` and `google_gemma-4-12B`, but not in `gemma-4b`."""
    for spelling in word.lower().split("|"):
        runs = "[-_. ]?".join(re.findall(r"[a-z]+|\d+", spelling))
        if re.search(rf"(?<![a-z0-9])(?<!\d\.){runs}(?![a-z0-9])", described):
            return True
    return False
