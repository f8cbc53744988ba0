"""The one way in which vislib compiles a hot loop.

To step through one in a debugger, set ``NUMBA_DISABLE_JIT=1``. The results are the same.
"""

import gc
import hashlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import Enum
from numbers import Number
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core import caching, event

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
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        plain: Any = np.errstate(divide="ignore", invalid="ignore")(function)  # As when compiled.
        plain.py_func = function
        return plain
    options |= {"no_cfunc_wrapper": True}  # Nothing calls it from C, and it compiles sooner.
    # A kernel left as a call exists in several copies that round differently. Which one runs
    # depends on what came from the cache, so the first run would differ from later ones.
    options |= {"forceinline": True}
    kernel = numba.njit(function, nogil=True, fastmath=_FAST_MATH, error_model="numpy", **options)
    kernel._cache = _CheckedCache(function)  # type: ignore[attr-defined]
    return kernel


class _CheckedCache(caching.FunctionCache):
    """Numba's cache, kept from running the wrong code, and from ending a run."""

    def _index_key(self, types: tuple, codegen: Any) -> tuple:
        # Numba notices a change to a kernel's own file only, but builds in all that it imports.
        inputs = repr([sorted(_FAST_MATH), *_built_in(self._py_func, set())])
        return *super()._index_key(types, codegen), hashlib.sha256(inputs.encode()).hexdigest()

    def load_overload(self, types: tuple, context: Any) -> Any:
        # Two processes that compile one kernel for two dtypes at once can pick the same file name.
        found = super().load_overload(types, context)
        return found if found is None or found.signature.args == types else None

    def save_overload(self, types: tuple, result: Any) -> None:
        with suppress(OSError):  # A full disk costs only the next run's wait.
            super().save_overload(types, result)


def _built_in(value: Any, seen: set[int]) -> Iterator[object]:
    """What Numba freezes into a kernel that refers to `value`: code and constants, at any depth."""
    value = getattr(value, "py_func", value)
    if isinstance(value, CodeType):
        yield value.co_code, value.co_names
        yield from _built_in(value.co_consts, seen)
    elif isinstance(value, FunctionType):
        if id(value) not in seen:
            seen.add(id(value))
            yield from _built_in((value.__code__, value.__defaults__, *_globals_of(value)), seen)
    elif isinstance(value, tuple):
        yield len(value), getattr(value, "_fields", None)
        for item in value:
            yield from _built_in(item, seen)
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, value.tobytes()
    elif isinstance(value, Number | str | type | np.dtype | np.generic | Enum):
        yield value, getattr(value, "_fields", None)


def _globals_of(function: FunctionType) -> list[object]:
    """The globals that a function names, and those that it names in modules other than NumPy."""
    names = sorted(_names_in(function.__code__))
    found = [function.__globals__[name] for name in names if name in function.__globals__]
    modules = [value for value in found if isinstance(value, ModuleType) and value is not np]
    return found + [vars(module).get(name) for module in modules for name in names]


def _names_in(code: CodeType) -> set[str]:
    inner = (_names_in(value) for value in code.co_consts if isinstance(value, CodeType))
    return set(code.co_names).union(*inner)


class _PauseCollector(event.Listener):
    """Compiling makes millions of objects, and searching them for cycles is a sixth of the wait.

    Numba compiles on one thread at a time, and ends the event even after an error.
    """

    paused_by: Any = None

    def on_start(self, compiling: event.Event) -> None:
        if gc.isenabled() and str(compiling.data["dispatcher"].__module__).startswith("vislib."):
            self.paused_by = compiling.data
            gc.disable()

    def on_end(self, compiling: event.Event) -> None:
        if compiling.data is self.paused_by:
            self.paused_by = None
            gc.enable()


event.register("numba:compile", _PauseCollector())
