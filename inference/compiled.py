"""Compiling kernels with Numba: their cache on disk, and a clock that leaves compilation out."""

import hashlib
import os
import re
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast, overload

import numba
import platformdirs
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parent
_OWN_IMPORT = re.compile(rb"^from inference\.([\w.]+) import", re.MULTILINE)


@cache
def _fingerprint(source: Path) -> str:
    """Hash a module with all that it imports: Numba misses changes to callees in other files."""
    text = source.read_bytes()
    digest = hashlib.sha256(text)
    for name in _OWN_IMPORT.findall(text):
        imported = _PACKAGE.joinpath(*name.decode().split(".")).with_suffix(".py")
        if imported.exists():
            digest.update(_fingerprint(imported).encode())
    return digest.hexdigest()[:16]


def _compile_lazily(function: Function, options: dict[str, Any]) -> Function:
    dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("rankweb"))
    usual = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(root / _fingerprint(Path(function.__code__.co_filename)))
    with suppress(RuntimeError):  # nowhere to write: compile in each process
        dispatcher.enable_caching()
    numba.config.CACHE_DIR = usual
    return cast(Function, dispatcher)


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(**options: Any) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """Compile a function on first use, cached on disk and free of the interpreter lock.

    Use it bare, or with `numba.njit` options such as `inline="always"`.
    """
    if function is None:
        return lambda function: _compile_lazily(function, options)
    return _compile_lazily(function, options)


class _CompileTimer(event.Listener):  # type: ignore[misc]
    """Adds up the time during which any thread compiles a kernel or loads one from the cache."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._depth = 0
        self._since = 0.0
        self._total = 0.0

    def on_start(self, _: object) -> None:
        with self._lock:
            if not self._depth:
                self._since = time.perf_counter()
            self._depth += 1

    def on_end(self, _: object) -> None:
        with self._lock:
            self._depth -= 1
            if not self._depth:
                self._total += time.perf_counter() - self._since

    def clock(self) -> float:
        with self._lock:
            return (self._since if self._depth else time.perf_counter()) - self._total


_timer = _CompileTimer()
event.register("numba:compiler_lock", _timer)


def clock() -> float:
    """Return wall seconds on a clock that stands still during compilation."""
    return _timer.clock()
