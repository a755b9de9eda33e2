"""Confinement by Linux namespaces: the sandbox has its own files, processes and network."""

import os
import re
import shutil
from pathlib import Path

from amberfw.sandbox import seccomp
from amberfw.sandbox.confinement import Confinement, Launch, Site
from amberfw.sandbox.view import PYTHON, View, view, within

_ROOT, _HOME, _TMP, _BIN = "/workspace", "/home/agent", "/tmp", "/run/bin"
_NAMESPACES = "--unshare-pid --unshare-net --unshare-ipc --unshare-uts --unshare-cgroup-try"
_NEEDED_TO_LEAVE_ROOT = ("SETUID", "SETGID", "SETPCAP", "DAC_OVERRIDE", "NET_BIND_SERVICE")
_AGENT = 1000


def _launch(site: Site) -> Launch:
    program = shutil.which("bwrap")
    if program is None:
        raise OSError("bwrap is not installed")
    # As process 1 the executor cannot be signalled from inside, and its end is everyone's.
    line = [program, *_NAMESPACES.split(), "--as-pid-1", "--hostname", "sandbox"]
    line += _identity(site.user)
    line += ["--proc", "/proc", "--dev", "/dev"]
    line += ["--bind", str(site.private / "tmp"), _TMP]
    line += ["--bind", str(site.private / "tmp"), "/dev/shm"]
    line += ["--dir", "/home", "--bind", str(site.private / "home"), _HOME]
    line += ["--dir", "/run", "--dir", _BIN, "--dir", "/etc"]
    for name in ("python3", "python"):
        line += ["--symlink", str(PYTHON), f"{_BIN}/{name}"]
    fds = []
    for path, text in _etc(site.user or _AGENT).items():
        fds.append(_readable(text))
        site.until_started.callback(os.close, fds[-1])
        line += ["--file", str(fds[-1]), path]
    seen = view(site.access)
    # What the host keeps under /workspace would otherwise be covered.
    taken = any(within(path, _ROOT) for path in (*seen.rules, *seen.links))
    root = f"/sandbox{_ROOT}" if taken else _ROOT
    line += [*_mounts(seen), "--dir", str(Path(root).parent), "--bind", str(site.workspace), root]
    line += ["--remount-ro", "/dev", "--remount-ro", "/"]
    if site.user:  # with root's right to ignore modes, the kernel's settings would be writable
        line += ["--remount-ro", "/proc"]
    settings = {"listen": tuple(set(site.access.ports)), "seccomp": seccomp.for_namespaces()}
    return Launch(root, _HOME, _TMP, _BIN, line, settings, fds, _counts_by_namespace())


def _identity(user: int | None) -> list[str]:
    if user is None:
        return ["--unshare-user", "--uid", str(_AGENT), "--gid", str(_AGENT), "--cap-drop", "ALL"]
    kept = [word for name in _NEEDED_TO_LEAVE_ROOT for word in ("--cap-add", f"CAP_{name}")]
    return ["--cap-drop", "ALL", *kept]


def _etc(user: int) -> dict[str, str]:
    return {
        "/etc/passwd": f"root:x:0:0::/:/bin/sh\nagent:x:{user}:{user}:Agent:{_HOME}:/bin/bash\n",
        "/etc/group": f"root:x:0:\nagent:x:{user}:\n",
        "/etc/hosts": "127.0.0.1 localhost sandbox\n",
    }


def _readable(text: str) -> int:
    reader, writer = os.pipe()
    os.write(writer, text.encode())
    os.close(writer)
    return reader


def _mounts(seen: View) -> list[str]:
    mounts, seals = [], []
    for path, shown in seen.rules.items():
        if shown:
            mounts += ["--ro-bind", path, path]
        elif Path(path).is_dir():
            mounts += ["--tmpfs", path]
            seals += ["--remount-ro", path]
        else:
            mounts += ["--ro-bind", "/dev/null", path]
    for name, real in seen.links.items():
        mounts += ["--symlink", real, name]
    return mounts + seals


def _counts_by_namespace() -> bool:
    """Since Linux 5.14, the process limit counts within a user namespace."""
    major, minor = re.findall(r"\d+", os.uname().release)[:2]
    return (int(major), int(minor)) >= (5, 14)


BUBBLEWRAP = Confinement(
    name="bubblewrap",
    fix=(
        "Install it (apt install bubblewrap, dnf install bubblewrap). Ubuntu 24.04 and later"
        " also need an AppArmor profile that grants bwrap `userns` (see docs/sandbox.md), or"
        " `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`."
    ),
    launch=_launch,
    caveats=list,
)
