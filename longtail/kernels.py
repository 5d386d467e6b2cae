"""What the hot loops share: cached compilation, and Arrow columns as plain arrays."""

import fcntl
import inspect
import os
import stat
import tempfile
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
import pyarrow as pa
import xxhash
from numpy.typing import DTypeLike

from longtail.imports import hidden

Function = TypeVar("Function", bound=Callable[..., Any])

LETTER, MARK, DIGIT, SPACE, PUNCTUATION, SYMBOL, OTHER = range(7)
_KINDS = {"L": LETTER, "M": MARK, "N": DIGIT, "Z": SPACE, "P": PUNCTUATION, "S": SYMBOL, "C": OTHER}
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile with Numba on first use, and keep the result on disk for the next process."""
    return cast(Function, _Kernel(function))


def compile_in_turns(*steps: partial[Any]) -> None:
    """Run each step that no other process is running, so that workers which start together compile different kernels.

    A step is a small call of a function in a file of its own, which serves as the lock. Nobody waits for one.
    """
    for step in steps:
        with open(inspect.getfile(step.func), "rb") as source:
            try:
                fcntl.flock(source, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError:  # taken, or on a disk without locks
                continue
            step()


class _Kernel:
    """Stands in for a compiled function, so that a process that runs none never waits for Numba to load."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.py_func = function

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self._compiled(*arguments, **named)

    @property
    def _numba_type_(self) -> Any:  # lets one kernel call another
        return self._inner._numba_type_

    @cached_property
    def _inner(self) -> Any:
        """For other kernels to call: it is cached as a part of them, and needs no way in from Python."""
        return _numba().njit(no_cpython_wrapper=True, **_OPTIONS)(self.py_func)

    @cached_property
    def _compiled(self) -> Any:
        numba, function = _numba(), self.py_func
        function.__qualname__ = f"{function.__name__}_{self._constants()}"  # which names its files in the cache
        with suppress(RuntimeError):  # both the install and the home folder are read-only
            return numba.njit(cache=True, **_OPTIONS)(function)
        if folder := _private_folder():
            numba.config.CACHE_DIR = folder
        return numba.njit(cache=bool(folder), **_OPTIONS)(function)

    def _constants(self) -> str:
        """A hash of the values that are compiled in. Numba misses a change in those that another file defines."""
        state = xxhash.xxh3_64()
        for value in map(self.py_func.__globals__.get, self.py_func.__code__.co_names):
            if isinstance(value, _Kernel) and value is not self:
                state.update(value._constants().encode())
            elif isinstance(value, int | float | str | tuple | np.generic | np.ndarray):
                state.update(value.tobytes() if isinstance(value, np.ndarray) else repr(value).encode())
        return state.hexdigest()


def _numba() -> Any:
    with hidden("scipy.linalg"):  # Numba imports it only to see whether np.convolve can use BLAS
        import numba.np.arraymath
    return numba


def _private_folder() -> str | None:
    """This user's folder among the temporary files, if nobody else can change it: Numba's cache is pickles."""
    try:
        folder = Path(tempfile.gettempdir()).resolve() / f"longtail-kernels-{os.geteuid()}"
        folder.mkdir(0o700, exist_ok=True)
        own, above = folder.lstat(), [parent.stat() for parent in folder.parents]
    except OSError:
        return None
    can_be_swapped = any(
        status.st_uid not in (0, os.geteuid()) or (status.st_mode & 0o022 and not status.st_mode & stat.S_ISVTX)
        for status in above
    )
    is_private = (own.st_uid, own.st_mode & ~stat.S_ISGID) == (os.geteuid(), stat.S_IFDIR | 0o700)
    return str(folder) if is_private and not can_be_swapped else None


def code_points(texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """All texts' characters as one uint32 array, and int64 bounds: text i is `points[bounds[i]:bounds[i + 1]]`."""
    return _decode(*utf8_bytes(texts))


def utf8_bytes(texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """All texts' bytes as one read-only array, without a copy, and their int64 bounds."""
    texts = texts.cast(pa.large_string())
    _, offsets, data = texts.buffers()
    bounds = np.frombuffer(offsets, np.int64)[texts.offset : texts.offset + len(texts) + 1].copy()
    content = np.frombuffer(data or b"", np.uint8)
    content.flags.writeable = False  # Numba would compile a second version for writable arrays
    return content, bounds


def as_column(matrix: np.ndarray) -> pa.Array:
    """Each row as one value, so that it can go through a shuffle."""
    kind = pa.binary(matrix.shape[1] * matrix.itemsize)
    return pa.Array.from_buffers(kind, len(matrix), [None, pa.py_buffer(np.ascontiguousarray(matrix))])


def as_matrix(column: pa.ChunkedArray, kind: DTypeLike) -> np.ndarray:
    values, width = column.combine_chunks(), column.type.byte_width
    content = np.frombuffer(values.buffers()[1] or b"", np.uint8)[values.offset * width :][: len(values) * width]
    return content.reshape(-1, width).view(kind)


@cache
def character_kinds() -> np.ndarray:
    """The kind of each code point. Unassigned and private ones count as letters: a small language may use them."""
    kinds = np.full(0x110000, LETTER, np.uint8)
    categories = map(unicodedata.category, map(chr, range(0x20000)))
    kinds[:0x20000] = [LETTER if name in ("Cn", "Co") else _KINDS[name[0]] for name in categories]
    kinds[[9, 10, 11, 12, 13]] = SPACE
    kinds[0xE0000:0xE1000] = OTHER
    return kinds


@kernel
def _decode(content: np.ndarray, byte_bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    points = np.empty(byte_bounds[-1] - byte_bounds[0], np.uint32)
    bounds = np.zeros(len(byte_bounds), np.int64)
    count = 0
    for text in range(len(byte_bounds) - 1):
        for byte in content[byte_bounds[text] : byte_bounds[text + 1]]:
            if byte & 0xC0 == 0x80:
                points[count - 1] = points[count - 1] << 6 | byte & 0x3F
            else:
                points[count] = byte & (0x7F if byte < 0x80 else 0x1F if byte < 0xF0 else 0x07)
                count += 1
        bounds[text + 1] = count
    return points[:count], bounds
