"""A scenario's own Python: hidden/generate.py and hidden/checks.py."""

import ctypes
import hashlib
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from amberfw.errors import RigError

T = TypeVar("T")
RACE_ATTEMPTS = 10


def load_function(path: Path, name: str) -> Callable[..., Any]:
    function: Callable[..., Any] = getattr(_module(path, path.read_bytes()), name)
    return function


def despite_parser_races(function: Callable[[], T]) -> T:
    """Call it, again if need be: on some Pythons `ast.parse` fails when two threads are in it."""
    for _ in range(RACE_ATTEMPTS):
        try:
            return function()
        except SystemError as error:  # CPython's gh-106905
            failure = error
    raise RigError(f"Python failed while grading ({failure}). Upgrade it.") from failure


def within(seconds: float, function: Callable[[], T]) -> T:
    """Call it, raising TimeoutError if it hangs."""
    result: Future[T] = Future()

    def call() -> None:
        try:
            result.set_result(function())
        except SystemExit:
            result.set_exception(RuntimeError("it called sys.exit"))
        except Exception as error:
            result.set_exception(error)

    thread = threading.Thread(target=call, daemon=True)
    thread.start()
    if wait([result], seconds).not_done:
        # Or a busy loop would slow every later trial.
        ctypes.pythonapi.PyThreadState_SetAsyncExc(
            ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit)
        )
        raise TimeoutError(f"it still ran after {seconds:g} s")
    return result.result()


@lru_cache(maxsize=1024)
def _module(path: Path, source: bytes) -> ModuleType:
    # Not imported, so that no bytecode lands in the scenario and its asserts survive -O.
    module = ModuleType(f"amberfw_scenario_{hashlib.sha256(bytes(path)).hexdigest()[:12]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    exec(compile(source, path, "exec", optimize=0), module.__dict__)
    return module
