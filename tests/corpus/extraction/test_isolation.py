import ctypes
import os
import signal
import sys
import time

import pytest

from longtail.corpus.extraction.isolation import isolated_map
from longtail.corpus.extraction.limits import MAX_MEMORY_BYTES

LEAKED = []


def behave(how):
    match how:
        case "segfault":
            ctypes.string_at(0)
        case "raise":
            raise RecursionError
        case "spin":
            sum(range(10**12))  # in C, where no Python signal handler would run
        case "wait":
            time.sleep(0.4)
        case "hoard":
            bytes(2 * MAX_MEMORY_BYTES)
        case "leak":
            LEAKED.append(bytes(MAX_MEMORY_BYTES * 2 // 3))
        case "terminate":
            os.kill(os.getpid(), signal.SIGTERM)
    return how


def test_each_failure_costs_one_item():
    items = ["segfault", "a", "b", "spin", "raise", "c", "wait", "segfault"]
    assert isolated_map(behave, items, str, cpu_seconds=0.2) == [
        *("parser_crash", "a", "b", "parser_timeout", "parser_crash", "c", "wait", "parser_crash")
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory cap")
def test_memory_is_capped_and_a_leak_blames_no_later_item():
    assert isolated_map(behave, ["a", "hoard", "leak", "leak"], str) == ["a", "out_of_memory", "leak", "leak"]


def test_being_stopped_blames_no_item():
    with pytest.raises(ChildProcessError, match="SIGTERM"):
        isolated_map(behave, ["a", "terminate"], str)
