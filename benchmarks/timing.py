"""Timing a whole process, on Linux."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence


def timed(command: Sequence[object], **environment: str) -> tuple[float, float]:
    """Seconds, and peak resident gigabytes."""
    started = time.monotonic()
    process = subprocess.Popen(list(map(str, command)), env=os.environ | environment)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed.")
    return time.monotonic() - started, usage.ru_maxrss / 2**20
