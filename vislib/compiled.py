"""The one way in which vislib compiles a hot loop."""

import gc
import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, event
from numba.extending import is_jitted

# Sums may be reordered, so that they vectorise. NaN and infinity keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


def compiled(function: Callable[..., Any]) -> Any:
    """Compile `function` on first use, keep the result on disk, and run it without the GIL."""
    return _compile(function)


def inlined(function: Callable[..., Any]) -> Any:
    """Like `compiled`, for a helper that is pasted into its caller before types are known.

    A `compiled` helper is built once alone and again inside its caller, so one that is called from
    one place only is ready sooner if it is `inlined`. Time both: inlining can also slow a loop.
    """
    return _compile(function, inline="always")


def _compile(function: Callable[..., Any], **options: Any) -> Any:
    # Numba notices a change to a kernel's own file only. Its cache is filed under the qualified
    # name, so a digest of the imported kernels in that name makes it notice theirs too.
    function.__qualname__ += _digest_of_imported_kernels(function)
    options |= {"no_cfunc_wrapper": True}  # Nothing calls it from C, and it compiles sooner.
    # A kernel left as a call exists in several copies that round differently. Which one runs
    # depends on what came from the cache, so the first run would differ from later ones.
    options |= {"forceinline": True}
    kernel = numba.njit(function, nogil=True, fastmath=_FAST_MATH, error_model="numpy", **options)
    kernel._cache = _CheckedCache(function)  # type: ignore[attr-defined]
    return kernel


class _CheckedCache(caching.FunctionCache):
    """Two processes that compile one kernel for two dtypes at once can pick the same file name.

    Numba would from then on run one dtype's code on the other's bytes.
    """

    def load_overload(self, types: tuple, context: Any) -> Any:
        found = super().load_overload(types, context)
        return found if found is None or found.signature.args == types else None


def _digest_of_imported_kernels(function: Callable[..., Any]) -> str:
    sources = [
        kernel.py_func.__qualname__.encode() + Path(inspect.getfile(kernel.py_func)).read_bytes()
        for kernel in function.__globals__.values()
        if is_jitted(kernel) and kernel.__module__ != function.__module__
    ]
    return "_" + hashlib.sha256(b"".join(sources)).hexdigest()[:8] if sources else ""


class _PauseCollector(event.Listener):
    """Compiling makes millions of objects, and searching them for cycles is a sixth of the wait.

    Numba compiles on one thread at a time, and ends the event even after an error.
    """

    paused_by: Any = None

    def on_start(self, compiling: event.Event) -> None:
        if gc.isenabled() and compiling.data["dispatcher"].__module__.startswith("vislib."):
            self.paused_by = compiling.data
            gc.disable()

    def on_end(self, compiling: event.Event) -> None:
        if compiling.data is self.paused_by:
            self.paused_by = None
            gc.enable()


event.register("numba:compile", _PauseCollector())
