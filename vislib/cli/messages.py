"""What the commands print."""

import os
import sys
from contextlib import suppress

import typer


def complain(message: object) -> None:
    """Write one line on standard error, if there is still a terminal to read it."""
    with suppress(OSError):
        typer.echo(f"vislib: {' '.join(str(message).splitlines())}", err=True)


def drop_standard_output() -> None:
    """Give up on a closed pipe. Python would try it once more on the way out, with a traceback."""
    with suppress(OSError), open(os.devnull, "w") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), sys.stdout.fileno())
