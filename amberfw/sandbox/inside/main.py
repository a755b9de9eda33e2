"""The executor's start: confine this process, then serve."""

import posix
import resource
import select
import sys

from amberfw.sandbox.inside.executor import CONTROL, Executor
from amberfw.sandbox.inside.kernel import (
    adopt_orphans,
    drop_privileges,
    enter_landlock,
    filter_calls,
    refuse_inspection,
)
from amberfw.sandbox.inside.processes import end_descendants, kill

LINUX = sys.platform == "linux"


def main(
    *,
    root: str,
    output_limit: int,
    read_limit: int,
    file_limit: int,
    process_limit: int | None,
    confined: bool,
    user: int | None = None,
    listen: tuple[int, ...] = (),
    ruleset: int | None = None,
    seccomp: bytes = b"",
) -> None:
    posix.chdir(root)
    posix.umask(0o022)
    if posix.getpid() != 1:
        _fork_warden()
    if listen:
        _hand_over_listeners(listen)
    _lower(resource.RLIMIT_CORE, 0)
    _lower(resource.RLIMIT_FSIZE, file_limit)
    if LINUX:
        adopt_orphans()
        _volunteer_for_oom_killer()
        if confined:
            drop_privileges(user)
        refuse_inspection()
    if process_limit is not None:
        _lower(resource.RLIMIT_NPROC, process_limit)
    if ruleset is not None:
        enter_landlock(ruleset)
    if seccomp:
        filter_calls(seccomp)
    executor = Executor(output_limit, read_limit)
    try:
        executor.serve()
    except (EOFError, ConnectionError):
        if not LINUX:
            executor.end_all()
        posix._exit(0)


def _lower(limit: int, value: int) -> None:
    hard = resource.getrlimit(limit)[1]
    value = value if hard == resource.RLIM_INFINITY else min(value, hard)
    resource.setrlimit(limit, (value, value))


def _volunteer_for_oom_killer() -> None:
    try:
        fd = posix.open("/proc/self/oom_score_adj", posix.O_WRONLY)
        posix.write(fd, b"1000")
        posix.close(fd)
    except OSError:
        pass


def _hand_over_listeners(ports: tuple[int, ...]) -> None:
    """Listen in this network namespace, and give amberfw the sockets to accept on."""
    import _socket

    control = _socket.socket(fileno=posix.dup(CONTROL))
    for port in ports:
        listener = _socket.socket()
        listener.bind(("127.0.0.1", port))
        listener.listen(128)
        fd = listener.fileno().to_bytes(4, sys.byteorder)
        control.sendmsg([b"L"], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, fd)])
        listener.close()
    control.close()


def _fork_warden() -> None:
    """Return in a child. The parent stays outside the confinement, and ends all when it is over.

    The first process of a PID namespace needs none: the kernel does the same for it.
    """
    if LINUX:
        adopt_orphans()
    ended, alive = posix.pipe()
    executor = posix.fork()
    if not executor:
        posix.close(ended)
        return
    posix.close(alive)
    poller = select.poll()
    poller.register(ended, select.POLLIN)
    if LINUX:  # elsewhere, only the executor knows what it started
        poller.register(CONTROL, select.POLLHUP)
    poller.poll()
    kill(executor)
    posix.waitpid(executor, 0)
    try:
        while True:
            if not posix.waitpid(-1, posix.WNOHANG)[0] and not end_descendants():
                break
    except ChildProcessError:
        pass
    posix._exit(0)
