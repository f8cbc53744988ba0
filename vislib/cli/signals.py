"""The signals that ask a command to end: Ctrl-C, ``kill``, and a terminal that closes."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_NAMES = "SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"
ENDING = [getattr(signal, name) for name in _NAMES if hasattr(signal, name)]


@contextmanager
def on_ending(handle: Callable[[int], object]) -> Iterator[None]:
    """Inside this block, call `handle` with the exit status that such a signal asks for."""
    heeded = [kind for kind in ENDING if signal.getsignal(kind) != signal.SIG_IGN]  # As by nohup.
    before = {kind: signal.signal(kind, lambda number, _: handle(128 + number)) for kind in heeded}
    try:
        yield
    finally:
        for kind, handler in before.items():
            signal.signal(kind, handler)
