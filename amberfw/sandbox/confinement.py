"""What differs between backends: how the executor is started."""

import functools
import os
import secrets
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

from amberfw.sandbox.base import Access
from amberfw.sandbox.view import PYTHON

WRITABLE = ("home", "tmp")


@dataclass(frozen=True)
class Site:
    """One sandbox's place on the host."""

    workspace: Path
    private: Path  # holds the WRITABLE folders
    access: Access
    user: int | None  # whom root's commands run as
    until_started: ExitStack


@dataclass(frozen=True)
class Launch:
    root: str  # these four as commands see them
    home: str
    tmp: str
    bin: str
    wrapper: list[str] = field(default_factory=list)  # the command line before Python's
    settings: Mapping[str, object] = field(default_factory=dict)  # for `inside.main.main`
    fds: list[int] = field(default_factory=list)
    counts_own_processes: bool = False


@dataclass(frozen=True)
class Confinement:
    name: str
    fix: str  # what to do if it does not work
    launch: Callable[[Site], Launch]  # raises OSError, with the reason, if it cannot
    caveats: Callable[[], list[str]]
    confined: bool = True


def in_place(site: Site) -> Launch:
    """For backends that cannot rearrange the file system: commands see the host's own paths."""
    programs = site.private / "bin"
    programs.mkdir()
    for name in ("python3", "python"):
        (programs / name).symlink_to(PYTHON)
    private = site.private
    return Launch(str(site.workspace), str(private / "home"), str(private / "tmp"), str(programs))


@functools.cache
def is_real_root() -> bool:
    """Root of a user namespace is an ordinary user to the kernel's limits."""
    mapping = Path("/proc/self/uid_map")
    return os.getuid() == 0 and mapping.exists() and "4294967295" in mapping.read_text()


def spare_user() -> int:
    """An id from a range that no distribution hands out, so that it owns nothing else."""
    return 0x7000_0000 + secrets.randbelow(0x0FF0_0000)


def offer_to_oom_killer(pid: int) -> None:
    """If the host runs out of memory after all, the sandbox goes first, not the model server."""
    with suppress(OSError):
        Path(f"/proc/{pid}/oom_score_adj").write_text("1000")


def hand_over(folder: Path, user: int) -> None:
    """Make a folder and all in it that user's, or git and chmod would refuse to work there."""
    os.chown(folder, user, user)
    pending = [str(folder)]
    while pending:
        try:
            entries = list(os.scandir(pending.pop()))
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
                elif entry.stat(follow_symlinks=False).st_nlink > 1:
                    continue  # its other name may lie outside
                os.lchown(entry.path, user, user)
        except OSError:  # too deep to name
            continue
