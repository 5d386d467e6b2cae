"""Run a function on each item in a child process, so that a hang, a leak or a crash costs that item alone."""

import contextlib
import faulthandler
import gc
import os
import resource
import signal
import warnings
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection, Pipe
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
    while len(results) < len(items):
        done, status = _run_child(function, items[len(results) :], cpu_seconds)
        results += done
        if done:
            continue  # only an item that fails in a fresh child is to blame: an earlier one may have leaked
        if -status in _INTERRUPTIONS:
            raise ChildProcessError(f"The HTML parser was stopped by {signal.Signals(-status).name}")
        results.append(failed(_FAILURES.get(status, "parser_crash")))
    return results


def _run_child(
    function: Callable[[Item], Result], items: Sequence[Item], cpu_seconds: float
) -> tuple[list[Result], int]:
    """The results up to the first failure, and the child's exit status. A fork shares the items and loaded models."""
    receiver, sender = Pipe(duplex=False)
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # about other threads' locks
        child = os.fork()
    if child == 0:
        receiver.close()
        _serve(function, items, cpu_seconds, sender)
    sender.close()
    results = []
    try:
        with receiver, contextlib.suppress(EOFError, OSError):
            for _ in items:
                results.append(receiver.recv())
    except BaseException:
        os.kill(child, signal.SIGKILL)
        raise
    finally:
        _, status = os.waitpid(child, 0)
    return results, os.waitstatus_to_exitcode(status)


def _serve(
    function: Callable[[Item], Result], items: Sequence[Item], cpu_seconds: float, sender: Connection
) -> NoReturn:
    status = 1
    try:
        _confine()
        for item in items:
            signal.setitimer(signal.ITIMER_PROF, cpu_seconds)  # CPU time, so that a busy machine removes nothing
            signal.alarm(_STALL_SECONDS)  # a stall is no page's fault: it fails the task, which is retried
            sender.send(function(item))
        status = 0
    except MemoryError:
        status = _OUT_OF_MEMORY
    finally:
        os._exit(status)


def _confine() -> None:
    gc.freeze()  # collecting the parent's objects would copy their memory and run their finalizers
    faulthandler.disable()
    for number in _FAULTS + _INTERRUPTIONS:  # a Ray worker has handlers of its own
        signal.signal(number, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with contextlib.suppress(FileNotFoundError, ValueError):  # not Linux, or the limit is already lower
        limit = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + MAX_MEMORY_BYTES
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
