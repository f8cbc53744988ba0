"""Running code in an interpreter of its own."""

import subprocess
import sys


def python(code, **options):
    return subprocess.check_output([sys.executable, "-c", code], text=True, **options).strip()
