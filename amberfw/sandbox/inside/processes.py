"""Finding and ending processes by way of /proc. Where there is none, nothing is found."""

import posix

from amberfw.sandbox.inside.wire import read_up_to

SIGKILL = 9
Table = dict[int, tuple[int, int, bool]]  # each process's parent, its session, and if it lives


def proc_file(pid: int, name: str) -> bytes:
    try:
        fd = posix.open(f"/proc/{pid}/{name}", posix.O_RDONLY)
        try:
            return read_up_to(fd, 1 << 22)
        finally:
            posix.close(fd)
    except OSError:
        return b""


def table() -> Table:
    rows = {}
    for name in posix.listdir("/proc") if posix.access("/proc", posix.R_OK) else ():
        if name.isdigit() and (fields := proc_file(int(name), "stat").rpartition(b")")[2].split()):
            state, parent, session, threads = fields[0], fields[1], fields[3], fields[17]
            rows[int(name)] = int(parent), int(session), state not in b"ZX" or int(threads) > 1
    return rows


def below(ancestors: set[int], rows: Table) -> set[int]:
    found: set[int] = set()
    while ancestors := {pid for pid in rows if rows[pid][0] in ancestors} - found:
        found |= ancestors
    return found


def kill(pid: int) -> bool:
    try:
        posix.kill(pid, SIGKILL)
    except OSError:
        return False
    return True


def end_descendants(session: int | None = None, mark: bytes = b"") -> bool:
    """End those in a session or with a mark in their environment, and theirs; by default, all.

    Returns whether none is left. The dead are not reaped meanwhile: they fill the process cap, so
    even a loop that forks faster than /proc can be read comes to a halt.
    """
    seen: set[int] = set()
    for _ in range(1000):
        rows = table()
        chosen = {
            pid
            for pid in below({posix.getpid()}, rows)
            if session in (None, rows[pid][1]) or mark in proc_file(pid, "environ")
        }
        chosen |= below(chosen, rows)
        for group in {rows[pid][1] for pid in chosen} - {posix.getsid(0)}:
            kill(-group)
        killed = [kill(pid) for pid in chosen if rows[pid][2]]
        if chosen <= seen and not any(killed):
            return not killed
        seen |= chosen
    return False
