"""Finding and ending processes by way of /proc. Where there is none, nothing is found."""

import posix

from amberfw.sandbox.inside.wire import read_up_to

SIGKILL = 9


def proc_file(pid: int, name: str) -> bytes:
    try:
        fd = posix.open(f"/proc/{pid}/{name}", posix.O_RDONLY)
        try:
            return read_up_to(fd, 1 << 22)
        finally:
            posix.close(fd)
    except OSError:
        return b""


def living() -> dict[int, tuple[int, int]]:
    """The parent and the session of each process that has not ended."""
    table = {}
    for name in posix.listdir("/proc") if posix.access("/proc", posix.R_OK) else ():
        if name.isdigit() and (fields := proc_file(int(name), "stat").rpartition(b")")[2].split()):
            state, parent, session, threads = fields[0], fields[1], fields[3], fields[17]
            if state not in b"ZX" or int(threads) > 1:
                table[int(name)] = int(parent), int(session)
    return table


def below(ancestors: set[int], table: dict[int, tuple[int, int]]) -> set[int]:
    found: set[int] = set()
    while ancestors := {pid for pid in table if table[pid][0] in ancestors} - found:
        found |= ancestors
    return found


def kill(pid: int) -> bool:
    try:
        posix.kill(pid, SIGKILL)
    except OSError:
        return False
    return True


def end_command(session: int, mark: bytes) -> None:
    """End all that a command started. Daemons leave its session, but keep its environment."""
    for _ in range(100):
        table = living()
        ours = {
            pid
            for pid in below({posix.getpid()}, table)
            if table[pid][1] == session or mark in proc_file(pid, "environ")
        }
        ours |= below(ours, table)
        if ours or not table:
            kill(-session)
        if not sum(kill(pid) for pid in ours):
            return
