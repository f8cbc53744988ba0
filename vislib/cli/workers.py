"""Worker processes that never outlive their command."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager

from vislib.cli.signals import ENDING


@contextmanager
def workers(count: int) -> Iterator[ProcessPoolExecutor]:
    """A pool whose processes end with the block, even in the middle of a job."""
    with ProcessPoolExecutor(count, initializer=_end_with_parent) as pool:
        try:
            yield pool
        except BaseException as error:
            for worker in multiprocessing.active_children():
                worker.kill()
            if isinstance(error, BrokenExecutor):
                raise OSError("a worker died, perhaps for want of memory; lower --jobs") from error
            raise


def _end_with_parent() -> None:
    """Leave Ctrl-C to the parent, and follow it at once if it is killed outright."""
    for kind in ENDING:
        signal.signal(kind, signal.SIG_DFL if kind == signal.SIGTERM else signal.SIG_IGN)

    def wait() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
