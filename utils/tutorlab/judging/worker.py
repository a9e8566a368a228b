"""Running sympy in a process that can be killed, so that its time limit also holds off the main thread."""

import threading
from concurrent.futures import TimeoutError as FutureTimeout
from functools import lru_cache
from importlib import import_module
from typing import Any

from loky import ProcessPoolExecutor

TIME_LIMIT_SECONDS = 3
MAX_EXPRESSION = 400
BEYOND_SYMPY = (
    ArithmeticError,
    AttributeError,
    MemoryError,
    NotImplementedError,
    RecursionError,
    TypeError,
    ValueError,
)

_lock = threading.Lock()
_worker: ProcessPoolExecutor | None = None


def _call(function: str, *arguments: object) -> Any:
    module, _, name = function.rpartition(".")
    return getattr(import_module(f"tutorlab.judging.{module}"), name)(*arguments)


@lru_cache(maxsize=65_536)
def in_worker(function: str, *arguments: object) -> Any:
    """Call `module.function` of this package. Return None if it takes too long, or an expression is beyond sympy."""
    global _worker
    if max(len(str(argument)) for argument in arguments) > MAX_EXPRESSION:
        return None
    with _lock:
        if _worker is None:
            _worker = ProcessPoolExecutor(1)
            # Imports are not timed.
            _worker.submit(_call, "symbolic.same_scalar", r"\frac{x}{2}", r"\sqrt{2}", 0, False).result()
        try:
            return _worker.submit(_call, function, *arguments).result(TIME_LIMIT_SECONDS)
        except FutureTimeout:
            _worker.shutdown(kill_workers=True)
            _worker = None
            return None
        except BEYOND_SYMPY:
            return None


def stop_worker() -> None:
    """For a process that will not exit cleanly, as a notebook's kernel does not."""
    global _worker
    with _lock:
        if _worker:
            _worker.shutdown()
        _worker = None
