"""Which of the host's files a sandbox sees, whatever the backend."""

import contextlib
import functools
import os
import shutil
import sys
import sysconfig
import tempfile
from pathlib import Path

from amberfw import resources
from amberfw.sandbox.base import Access

PYTHON = Path(getattr(sys, "_base_executable", sys.executable)).resolve()
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin"
BASH = os.path.realpath(
    shutil.which("bash", path=SYSTEM_PATH) or shutil.which("bash") or "/bin/bash"
)

# /etc holds passwords, tokens and agents' own settings, so only these parts of it show.
_SYSTEM = """
    /usr /bin /sbin /lib /lib32 /lib64 /nix/store
    /etc/alternatives /etc/ld.so.cache /etc/os-release /etc/ssl/certs /etc/ssl/openssl.cnf
    /etc/pki/ca-trust /etc/crypto-policies
"""


def within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def view(access: Access) -> dict[str, bool]:
    """Whether each path shows, with all below it. Outer paths come first; inner ones overrule them.

    Paths not below any of these do not show.
    """
    granted = [
        spelling
        for path in access.read_only
        if path.exists()
        for spelling in (os.path.realpath(path), os.path.normpath(path.absolute()))
    ]
    rules = dict.fromkeys(_system(), True)
    rules |= {path: False for path in _private() if not _holds_system(path)}
    rules |= dict.fromkeys(_interpreter(), True)
    if not any(within(_site_packages(), path) for path in granted):
        rules[_site_packages()] = False
    rules |= dict.fromkeys(granted, True)
    for hidden in map(os.path.realpath, (*_secret(), *access.hidden)):
        rules[hidden] = False
        for path in granted:  # a folder granted by way of a symlink shows under both names
            if within(hidden, real := os.path.realpath(path)):
                rules[path + hidden.removeprefix(real)] = False
    return _without_repeats(rules)


def _without_repeats(rules: dict[str, bool]) -> dict[str, bool]:
    kept: dict[str, bool] = {}
    for path in sorted(rules):
        inherited = next((kept[outer] for outer in reversed(kept) if within(path, outer)), False)
        if rules[path] != inherited and os.access(path, os.F_OK):
            kept[path] = rules[path]
    return kept


def _holds_system(path: str) -> bool:
    return any(within(needed, path) for needed in (BASH, "/usr/bin", "/usr/lib", "/etc/ssl"))


@functools.cache
def _system() -> list[str]:
    return [path for path in _SYSTEM.split() if Path(path).exists()]


def _private() -> list[str]:
    """Hidden unless granted by name."""
    paths = [Path.home(), resources.ROOT, Path(tempfile.gettempdir())]
    with contextlib.suppress(FileNotFoundError):
        paths += [Path.cwd(), Path.cwd() / "outputs"]
    return [os.path.realpath(path) for path in paths]


def _secret() -> list[Path]:
    """Hidden even if granted: these hold the reference solutions and the checks."""
    return [resources.PACKAGE, resources.SCENARIOS, resources.ROOT / ".git"]


@functools.cache
def _interpreter() -> list[str]:
    """Python under each of its names and its libraries, but nothing else of its installation."""
    names = [path for path in PYTHON.parent.glob("python*") if path.resolve() == PYTHON]
    prefix = Path(sys.base_prefix).resolve()
    return [str(path) for path in (PYTHON, *names, prefix / "lib", prefix / sys.platlibdir)]


@functools.cache
def _site_packages() -> str:
    return os.path.realpath(sysconfig.get_path("purelib", vars={"base": sys.base_prefix}))
