"""Copying the Python packages that a kit's hooks import, so that a bare interpreter will do."""

from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from amberfw.errors import UsageError
from amberfw.kit.files import File

FOLDER = "site-packages"


def find(names: Iterable[str], where: object) -> list[metadata.Distribution]:
    """The installed packages of these names, and those that they require."""
    found: dict[str, metadata.Distribution] = {}
    queue = list(names)
    for name in queue:
        try:
            package = metadata.distribution(name)
        except (metadata.PackageNotFoundError, ValueError) as error:
            raise UsageError(
                f"{where}: python_packages: '{name}' is not installed. Install it beside amberfw."
            ) from error
        if package.name not in found:
            found[package.name] = package
            from packaging.requirements import Requirement  # slow, and most runs need none

            needs = map(Requirement, package.requires or [])
            queue += [n.name for n in needs if not n.marker or n.marker.evaluate({"extra": ""})]
    return list(found.values())


def files_of(packages: Iterable[metadata.Distribution]) -> dict[str, File]:
    return {
        f"{FOLDER}/{file.as_posix()}": File(Path(file.locate()).read_bytes())
        for package in packages
        for file in package.files or []
        if not {"..", "__pycache__"} & set(file.parts) and Path(file.locate()).is_file()
    }


def modules_in(files: Iterable[str]) -> list[str]:
    """The top-level packages among copied files."""
    paths = (name.split("/") for name in files)
    return sorted(path[1] for path in paths if path[0] == FOLDER and path[2:] == ["__init__.py"])
