"""Messages between amberfw and the executor: a length, then a marshalled value."""

import marshal
import posix

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def pack(message: "Any") -> bytes:
    body = marshal.dumps(message)
    return len(body).to_bytes(8, "big") + body


def write_all(fd: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[posix.write(fd, rest) :]


def read_up_to(fd: int, size: int) -> bytes:
    parts = []
    while size and (part := posix.read(fd, min(size, 1 << 18))):
        parts.append(part)
        size -= len(part)
    return b"".join(parts)


def receive(fd: int) -> "Any":
    """The next message. Raises EOFError once the other side has gone."""
    return marshal.loads(read_up_to(fd, int.from_bytes(read_up_to(fd, 8), "big")))
