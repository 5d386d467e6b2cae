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
_PAYLOAD_BITS = np.array([0x7F] * 8 + [0x3F] * 4 + [0x1F, 0x1F, 0x0F, 0x07], np.uint8)  # by a UTF-8 byte's upper half
_RUN, _STRETCH = 16, 2048  # bytes that are looked at together: when decoding, and when searching
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}

unsigned = np.uint64  # as an index, it spares a hot loop Numba's check for negative ones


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
        return _numba().njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(self.py_func)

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
        """A hash of the values and kernels that are compiled in. Numba misses a change in another file's."""
        state = xxhash.xxh3_64(self.py_func.__code__.co_code)
        for value in map(self.py_func.__globals__.get, self.py_func.__code__.co_names):
            if isinstance(value, _Kernel) and value is not self:
                state.update(value._constants().encode())
            elif isinstance(value, int | float | str | tuple | np.generic | np.ndarray):
                state.update(value.tobytes() if isinstance(value, np.ndarray) else repr(value).encode())
        return state.hexdigest()


class _CFunction:
    """A function of the C library, for kernels to call. Its arguments and result are addresses or sizes."""

    def __init__(self, name: str, arguments: int) -> None:
        self._name, self._arguments = name, arguments

    @cached_property
    def _numba_type_(self) -> Any:
        types = _numba().types
        return types.ExternalFunction(self._name, types.intp(*[types.intp] * self._arguments))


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
    count = point = np.uint64(0)
    for text in range(len(byte_bounds) - 1):
        for start in range(byte_bounds[text], byte_bounds[text + 1], _RUN):
            end = min(start + _RUN, byte_bounds[text + 1])
            if end - start == _RUN and _is_ascii_run(content, start):
                for step in range(_RUN):
                    points[count + unsigned(step)] = content[unsigned(start + step)]
                count += unsigned(_RUN)
                continue
            for at in range(start, end):  # with no branch, since scripts mix at random
                byte = content[unsigned(at)]
                is_first = np.uint64(byte & 0xC0 != 0x80)
                point = (np.uint64(0) if is_first else point << np.uint64(6)) | byte & _PAYLOAD_BITS[byte >> 4]
                count += is_first
                points[count - np.uint64(1)] = point
        bounds[text + 1] = count
    return points[:count], bounds


@kernel
def _is_ascii_run(content: np.ndarray, start: int) -> bool:
    bits = 0
    for step in range(_RUN):
        bits |= content[unsigned(start + step)]
    return bits < 0x80


_memchr: Any = _CFunction("memchr", 3)
_memmem: Any = _CFunction("memmem", 4)
_memmove: Any = _CFunction("memmove", 3)


@kernel
def find_byte(content: np.ndarray, start: int, byte: int) -> int:
    """The next position of `byte` in contiguous `content`, or its length."""
    address = np.intp(content.ctypes.data)
    found = _memchr(address + start, byte, len(content) - start) if start < len(content) else 0
    return int(found - address) if found else len(content)


def contains(content: bytes, wanted: bytes) -> bool:
    """As `in`, which takes about seven times as long on a page."""
    return _contains(np.frombuffer(content, np.uint8), np.frombuffer(wanted, np.uint8))


@kernel
def _contains(content: np.ndarray, wanted: np.ndarray) -> bool:
    """A loop that vectorizes looks for three of the bytes, and only a stretch that has them is searched."""
    if not len(wanted):
        return True
    middle, last = len(wanted) // 2, len(wanted) - 1
    for start in range(0, len(content) - last, _STRETCH):
        size, is_likely = min(_STRETCH, len(content) - last - start), False
        for step in range(size):
            at = unsigned(start + step)
            has_ends = (content[at] == wanted[0]) & (content[at + unsigned(last)] == wanted[last])
            is_likely |= has_ends & (content[at + unsigned(middle)] == wanted[middle])
        address = np.intp(content.ctypes.data) + start
        if is_likely and _memmem(address, size + last, np.intp(wanted.ctypes.data), len(wanted)):
            return True
    return False


@kernel
def copy_bytes(content: np.ndarray, start: int, end: int, out: np.ndarray, size: int) -> int:
    """Append `content[start:end]` to the `size` bytes in `out`, and return the new size."""
    length = max(min(end, len(content)) - start, 0)
    _memmove(np.intp(out.ctypes.data) + size, np.intp(content.ctypes.data) + start, length)
    return size + length


@kernel
def write_bytes(content: tuple[int, ...], out: np.ndarray, size: int) -> int:
    """As `copy_bytes`, for a constant."""
    for byte in content:
        out[size], size = byte, size + 1
    return size
