"""Sharing a large job between cores.

Compiled kernels release the GIL, so plain threads suffice. A caller does any strip that no thread
has begun, so calls from many threads, or from inside a strip, never wait for a free one.
"""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
from itertools import pairwise

import numba

from vislib.arguments import whole_number

_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)
# Waking a thread takes about as long as a compiled loop needs for half this many values.
_VALUES_WORTH_A_THREAD = 100_000


@contextmanager
def threads(count: int) -> Iterator[None]:
    """Use at most `count` threads inside this block.

    Outside, vislib uses the cores that the process may run on, or ``NUMBA_NUM_THREADS``.

    >>> with threads(1):
    ...     worker_count(10**9)
    1
    """
    token = _limit.set(whole_number(count, "count", at_least=1))
    try:
        yield
    finally:
        _limit.reset(token)


def worker_count(size: int) -> int:
    """How many threads a job deserves that visits this many values."""
    deserved = size // _VALUES_WORTH_A_THREAD
    return min(deserved, _available()) if deserved > 1 else 1


def _available() -> int:
    return _limit.get() or int(getattr(numba.config, "NUMBA_NUM_THREADS"))  # noqa: B009


def in_strips[T](work: Callable[[int, int], T], count: int, *, size: int) -> list[T]:
    """Call ``work(start, stop)`` on strips that cover ``range(count)``, side by side if it pays.

    `size` is how many values, such as pixels, the whole job visits. Results come in strip order.

    >>> sum(in_strips(lambda start, stop: sum(range(start, stop)), 100, size=10**9))
    4950
    """
    workers = worker_count(size)
    if workers == 1 or count <= 1:
        return [work(0, count)]
    workers = min(workers, count)
    first, *rest = pairwise(count * i // workers for i in range(workers + 1))
    run = partial(_with_limit, _available() // workers, work)
    others = [(strip, _pool(os.getpid()).submit(run, *strip)) for strip in rest]
    try:
        mine = run(*first)
        return [mine, *(run(*strip) if job.cancel() else job.result() for strip, job in others)]
    finally:
        for _, job in others:
            job.cancel()  # After an error or Ctrl-C, start no more.


def _with_limit[T](count: int, work: Callable[[int, int], T], start: int, stop: int) -> T:
    """A strip that makes strips of its own may use only its share of the threads."""
    token = _limit.set(count)
    try:
        return work(start, stop)
    finally:
        _limit.reset(token)


@cache
def _pool(_process: int) -> ThreadPoolExecutor:
    """One pool for each process, because a forked child inherits none of its parent's threads."""
    return ThreadPoolExecutor(thread_name_prefix="vislib")
