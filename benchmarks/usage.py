"""What one whole process takes, start-up and children included."""

import os
import shlex
import subprocess
import sys
from typing import NamedTuple

from longtail.devices import ONE_THREAD

# Linux starts a child's peak memory at its parent's, so a small process does the measuring.
METER = """import os, sys, time
start, quiet = time.perf_counter(), [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, used = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
sys.exit(status != 0)"""


class Usage(NamedTuple):
    wall: float
    cpu: float
    megabytes: float  # of the largest process


def measure(command: list[str], variables: dict[str, str] | None = None) -> Usage:
    metered, environment = [sys.executable, "-S", "-c", METER, *command], os.environ | (variables or {})
    result = subprocess.run(metered, capture_output=True, text=True, env=environment)
    if result.returncode:
        raise ChildProcessError(f"{shlex.join(command)}\n{result.stderr[-2000:]}")
    return Usage(*map(float, result.stdout.split()))


def cpu_seconds(command: list) -> float:
    """On one thread, since a numeric library's idle threads would add their spinning."""
    return measure(list(map(str, command)), ONE_THREAD).cpu
