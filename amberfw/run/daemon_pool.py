"""Threads that work through a queue in order."""

from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

T = TypeVar("T")


class DaemonPool:
    """Unlike ThreadPoolExecutor's, a thread stuck in a long request does not hold up the exit."""

    def __init__(self, size: int, name: str) -> None:
        self._queue: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = SimpleQueue()
        self._size, self._name = size, name
        self._started, self._closed = 0, False

    def submit(self, work: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()
        self._queue.put((future, work))
        if self._started < self._size:
            self._started += 1
            Thread(target=self._work, name=self._name, daemon=True).start()
        return future

    def close(self) -> None:
        """Cancel what has not begun, and wait for nothing."""
        self._closed = True
        for _ in range(self._started):
            self._queue.put(None)

    def _work(self) -> None:
        while item := self._queue.get():
            future, work = item
            if self._closed:
                future.cancel()
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work())
                except BaseException as error:
                    future.set_exception(error)
