"""Taking turns at the GPU with every other amberfw process on this machine."""

import contextlib
import fcntl
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from amberfw.errors import AmberError

LOCKS = Path("/tmp")  # not TMPDIR, which differs between users and between a scheduler's jobs


def lock_file(name: str) -> Path:
    device = os.environ.get("CUDA_VISIBLE_DEVICES", "").partition(",")[0] or "0"
    return LOCKS / re.sub(r"[^\w.-]", "_", f"amberfw-{name}-{device}.lock")


@contextlib.contextmanager
def gpu_lock(name: str, say: Callable[[str], None]) -> Iterator[None]:
    """Waits for the lock of this name. The system frees it however its holder ends."""
    path = lock_file(name)
    try:
        # Only read, so that another user's file serves as well; filelock would need to write it.
        with contextlib.suppress(FileExistsError):
            path.touch(0o644, exist_ok=False)
        lock = path.open("rb")
    except OSError as error:
        raise AmberError(
            f"The lock file {path} cannot be opened ({error.strerror}). "
            "Remove it, or set model.server.lock=null to run without taking turns."
        ) from None
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say(f"Waiting for the GPU: another amberfw run has a model loaded (lock: {path}).")
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield
