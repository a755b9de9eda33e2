"""One process at a time works on a run's or a sweep's folder."""

import contextlib
import fcntl
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from amberfw.errors import AmberError, UsageError


class Busy(AmberError):
    """Another process holds the folder."""


@contextlib.contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Make the folder and lock it. What was made for it is removed again if it stays empty."""
    with contextlib.ExitStack() as stack:
        try:
            for path in reversed([p for p in (folder, *folder.parents) if not p.exists()]):
                path.mkdir(exist_ok=True)
                stack.callback(_remove_if_empty, path)
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            stack.callback(os.close, descriptor)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            raise UsageError(
                f"Cannot write in {folder}: {error.strerror}. Put that right, or choose another "
                "folder with hydra.run.dir= or hydra.sweep.dir=."
            ) from None
        # The system frees this lock however its holder ends. NFS has none for folders.
        with contextlib.suppress(OSError):
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                stack.pop_all()
                os.close(descriptor)
                raise Busy(
                    f"Another amberfw process is working on {folder}. Wait for it, or stop it."
                ) from None
        yield


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()
