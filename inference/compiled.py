"""Compiling kernels with Numba, and keeping them on disk."""

import hashlib
import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, cast, overload

import numba
import platformdirs
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
lazy from filelock import FileLock

from inference.clock import clock

_PACKAGE = Path(__file__).parent
_OWN_IMPORT = re.compile(rb"^from inference\.([\w.]+) import", re.MULTILINE)


def cache_folder() -> Path:
    return Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("rankweb"))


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


class _KernelCache(FunctionCache):  # type: ignore[misc]
    """Numba's cache, quicker to open and safe between processes. It is why Numba is capped."""

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        """Numba would first import all that it can compile, which doubles a command's start-up."""
        rtsys.initialize(target_context)
        return self._load_overload(signature, target_context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        """Two processes saving at once could file one signature's code under another's name."""
        with suppress(OSError), FileLock(Path(self.cache_path, "lock")):  # a full disk is no fault
            super().save_overload(signature, compiled)


def _compile_lazily[Function: Callable[..., Any]](
    function: Function, options: dict[str, Any]
) -> Function:
    dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
    usual = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(cache_folder() / _fingerprint(Path(function.__code__.co_filename)))
    with suppress(RuntimeError):  # nowhere to write: compile in each process
        dispatcher._cache = _KernelCache(function)
    numba.config.CACHE_DIR = usual
    return cast(Function, dispatcher)


@overload
def kernel[Function: Callable[..., Any]](function: Function, /) -> Function: ...
@overload
def kernel[Function: Callable[..., Any]](**options: Any) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """Compile a function on first use, cached on disk and free of the interpreter lock.

    Use it bare, or with `numba.njit` options such as `inline="always"`.
    """
    if function is None:
        return lambda function: _compile_lazily(function, options)
    return _compile_lazily(function, options)


class _PauseTheClock(event.Listener):  # type: ignore[misc]
    """Numba holds its lock while it compiles a kernel, or loads one from the cache."""

    def on_start(self, _: object) -> None:
        clock.pause()

    def on_end(self, _: object) -> None:
        clock.resume()


event.register("numba:compiler_lock", _PauseTheClock())
