"""The file tools. They run inside the sandbox, so the kernel bounds them as it does commands."""

import posix

from amberfw.sandbox.inside.wire import read_up_to, write_all

_KIND, _REGULAR, _FOLDER = 0o170000, 0o100000, 0o040000
_PROC = posix.stat("/proc/self").st_dev if posix.access("/proc/self", posix.F_OK) else None


def _open_regular(path: str, flags: int) -> int:
    # Opening a FIFO must not block, and /proc/self would be the executor itself.
    fd = posix.open(path, flags | posix.O_NONBLOCK | posix.O_NOCTTY, 0o666)
    status = posix.fstat(fd)
    kind = status.st_mode & _KIND
    if kind != _REGULAR or status.st_dev == _PROC:
        posix.close(fd)
        raise ValueError("Is a directory" if kind == _FOLDER else "Not a regular file")
    return fd


def read(path: str, limit: int) -> bytes:
    fd = _open_regular(path, posix.O_RDONLY)
    try:
        if posix.fstat(fd).st_size > limit:
            raise ValueError(f"Larger than the limit of {limit:,} bytes")
        return read_up_to(fd, limit)
    finally:
        posix.close(fd)


def write(path: str, data: bytes) -> None:
    for end, character in enumerate(path):
        if end and character == "/":
            try:
                posix.stat(path[:end])
            except FileNotFoundError:
                posix.mkdir(path[:end])
    fd = _open_regular(path, posix.O_WRONLY | posix.O_CREAT)
    try:
        posix.ftruncate(fd, 0)
        write_all(fd, data)
    finally:
        posix.close(fd)
