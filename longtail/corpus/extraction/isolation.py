"""Run a function on each item in a child process, so that a hang, a leak or a crash costs that item alone."""

import contextlib
import faulthandler
import gc
import mmap
import os
import pickle
import resource
import signal
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn, TypeVar

from longtail.corpus.extraction.limits import MAX_CPU_SECONDS, MAX_MEMORY_BYTES

Item = TypeVar("Item")
Result = TypeVar("Result")

_OUT_OF_MEMORY = 3
_STALL_SECONDS = 900
_FAILURES = {-signal.SIGPROF: "parser_timeout", -signal.SIGKILL: "out_of_memory", _OUT_OF_MEMORY: "out_of_memory"}
_INTERRUPTIONS = (signal.SIGALRM, signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_FAULTS = (signal.SIGSEGV, signal.SIGBUS, signal.SIGABRT, signal.SIGFPE, signal.SIGILL, signal.SIGPROF)


def isolated_map(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    failed: Callable[[str], Result],
    cpu_seconds: float = MAX_CPU_SECONDS,
) -> list[Result]:
    """`function(item)` for each item, or `failed(reason)` where that ended the child."""
    results: list[Result] = []
    runs = [items] if items else []
    while runs:
        run = runs.pop()
        status, reached, output = _run_child(function, run, cpu_seconds)
        if status == 0:
            results += pickle.loads(output)
        elif -status in _INTERRUPTIONS:
            raise ChildProcessError(f"The HTML parser was stopped by {signal.Signals(-status).name}")
        elif reached:  # only an item that fails in a fresh child is to blame: an earlier one may have leaked
            runs += [run[reached:], run[:reached]]
        else:
            results.append(failed(_FAILURES.get(status, "parser_crash")))
            runs += [run[1:]] if run[1:] else []
    return results


def _run_child(function: Callable[[Item], Result], items: Sequence[Item], cpu_seconds: float) -> tuple[int, int, bytes]:
    """The child's exit status, the item it had reached, and its results. A fork shares the items and loaded models."""
    reached = memoryview(mmap.mmap(-1, 8)).cast("q")
    reader, writer = os.pipe()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # about other threads' locks
        child = os.fork()
    if child == 0:
        os.close(reader)
        _serve(function, items, cpu_seconds, reached, writer)
    os.close(writer)
    try:
        with open(reader, "rb") as pipe:
            output = pipe.read()
    except BaseException:
        os.kill(child, signal.SIGKILL)
        raise
    finally:
        _, status = os.waitpid(child, 0)
    return os.waitstatus_to_exitcode(status), reached[0], output


def _serve(
    function: Callable[[Item], Result], items: Sequence[Item], cpu_seconds: float, reached: memoryview, writer: int
) -> NoReturn:
    status, parent, results = 1, os.getppid(), []
    try:
        _confine()
        for position, item in enumerate(items):
            if os.getppid() != parent:
                break
            reached[0] = position
            signal.setitimer(signal.ITIMER_PROF, cpu_seconds)  # CPU time, so that a busy machine removes nothing
            signal.alarm(_STALL_SECONDS)  # a stall is no page's fault: it fails the task, which is retried
            results.append(function(item))
        with open(writer, "wb") as pipe:
            pickle.dump(results, pipe)
        status = 0
    except MemoryError:
        status = _OUT_OF_MEMORY
    finally:
        os._exit(status)


def _confine() -> None:
    gc.freeze()  # collecting the parent's objects would copy their memory and run their finalizers
    bytes(16 << 20)  # once glibc has freed a block this large, it stops handing memory back after every page
    faulthandler.disable()
    for number in _FAULTS + _INTERRUPTIONS:  # a Ray worker has handlers of its own
        signal.signal(number, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with contextlib.suppress(FileNotFoundError, ValueError):  # not Linux, or the limit is already lower
        limit = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + MAX_MEMORY_BYTES
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
