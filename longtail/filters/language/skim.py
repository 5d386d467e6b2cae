"""Samples a page's visible text without parsing it, to see whether a wanted language may be there.

Every line of some length gives a snippet, so a passage is never stepped over. Menus and other short
lines are run together and sampled more thinly.
"""

import numpy as np

from longtail.kernels import kernel

LONG_LINE = 40  # bytes
SNIPPET, LONG_LINE_GAP, SHORT_LINES_GAP = 48, 960, 640  # characters
UNTHINNED = 6  # snippets of a page's short lines that come before the first gap

_INLINE = "a b i u s em span strong font sup sub small big mark abbr cite q wbr code"
_INLINE_NAMES = np.array([int.from_bytes(name.encode()) for name in _INLINE.split()])
_SCRIPT, _STYLE = int.from_bytes(b"script"), int.from_bytes(b"style")


def skim(payload: bytes, is_html: bool) -> bytes:
    """Snippets of `payload`, a line each. Character references are left as they are.

    NUL and ESC, the marks of UTF-16 and ISO-2022, come out as a byte that is not UTF-8.
    """
    return _sample(_visible_text(np.frombuffer(payload, np.uint8), is_html)).tobytes()


@kernel
def _find(page: np.ndarray, position: int, byte: int) -> int:
    # Whole blocks are tested without a branch, which the compiler turns into vector code.
    while position + 64 <= len(page):
        hits = np.uint8(0)
        for place in range(64):
            hits |= np.uint8(page[np.uint64(position + place)] == np.uint8(byte))
        if hits:
            break
        position += 64
    while position < len(page) and page[np.uint64(position)] != byte:
        position += 1
    return position


@kernel
def _tag_name(page: np.ndarray, position: int) -> int:
    name = 0
    for byte in page[position : position + 7]:
        if not 97 <= byte | 32 <= 122:
            break
        name = name << 8 | byte | 32
    return name


@kernel
def _visible_text(page: np.ndarray, is_html: bool) -> np.ndarray:
    text = np.empty(len(page) + 1, np.uint8)
    size, position, last = 0, 0, 10
    while position < len(page):
        byte, following = page[position], page[min(position + 1, len(page) - 1)]
        position += 1
        if not (is_html and byte == 60 and (97 <= following | 32 <= 122 or following in (33, 47))):
            byte = 255 if byte in (0, 27) else byte
            byte = byte if byte > 32 or (byte == 10 and not is_html) else 32
            if byte != 32 or last > 32:
                text[size] = last = byte
                size += 1
            continue
        name, start = _tag_name(page, position + (following == 47)), position
        position = _find(page, position, 62) + 1
        if following == 33 and start + 1 < len(page) and page[start + 1] == 45:  # a comment ends with "-->"
            while position < len(page) and not page[position - 2] == page[position - 3] == 45:
                position = _find(page, position, 62) + 1
        elif name in (_SCRIPT, _STYLE) and following != 47 and page[min(position, len(page)) - 2] != 47:
            position = _find(page, position, 60)
            while position + 2 < len(page) and not (page[position + 1] == 47 and _tag_name(page, position + 2) == name):
                position = _find(page, position + 1, 60)
        elif last != 10:
            is_inline = False
            for inline in _INLINE_NAMES:
                is_inline |= inline == name
            if not is_inline:
                text[size] = last = 10
                size += 1
    text[size] = 10
    return text[: size + 1]


@kernel
def _sample(text: np.ndarray) -> np.ndarray:
    long, short = np.empty(2 * len(text), np.uint8), np.empty(2 * len(text), np.uint8)
    long_size = short_size = start = 0
    short_clock = -SNIPPET * UNTHINNED
    while start < len(text):
        end = _find(text, start, 10)
        if end - start >= LONG_LINE:
            long_size, _ = _thin_out(text[start : end + 1], long, long_size, 0, LONG_LINE_GAP)
        else:
            short_size, short_clock = _thin_out(text[start : end + 1], short, short_size, short_clock, SHORT_LINES_GAP)
        start = end + 1
    long[long_size] = 10
    return np.concatenate((long[: long_size + 1], short[:short_size]))


@kernel
def _thin_out(line: np.ndarray, out: np.ndarray, size: int, clock: int, gap: int) -> tuple[int, int]:
    """Copy the characters that come while `clock` is below `SNIPPET`. A character reference counts as one."""
    reference = 0
    for place, byte in enumerate(line):
        if gap == LONG_LINE_GAP and clock > SNIPPET + 1 and clock + len(line) - place <= SNIPPET + gap:
            break  # no further snippet fits
        if byte & 0xC0 != 0x80 and not reference:
            clock = 1 if clock == SNIPPET + gap else clock + 1
            if clock <= SNIPPET + 1 and clock % SNIPPET == 1 and size and out[size - 1] != 10:
                out[size] = 10
                size += 1
        reference = 8 if byte == 38 else 0 if byte in (10, 32, 59) else max(reference - 1, 0)
        if clock <= SNIPPET:
            out[size] = 32 if byte == 10 else byte
            size += 1
    return size, clock
