"""Counts of hashed character n-grams, as scikit-learn's `HashingVectorizer(analyzer="char_wb")` gives them.

That cuts and hashes each n-gram in Python, and takes a second to import. Saved classifiers depend on these hashes.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

LONGEST, COLUMNS = 5, 2**22
TEXTS_AT_ONCE = 256
_FIRST_BYTES = np.array([0, 0xFF, 0xFFFF, 0xFFFFFF, 0xFFFFFFFF], np.uint32)


def count_grams(texts: Sequence[str]) -> sparse.csr_array:
    return sparse.vstack([_count(texts[at : at + TEXTS_AT_ONCE]) for at in range(0, len(texts), TEXTS_AT_ONCE)], "csr")


def _count(texts: Sequence[str]) -> sparse.csr_array:
    """Each word gets a space on either side, so an n-gram with two spaces in a row crosses a word's end."""
    padded = ["".join(map(" {} ".format, text.lower().split())) for text in texts]
    content = np.frombuffer("".join(padded).encode() + bytes(4), np.uint8)
    offsets = np.flatnonzero(content[:-3] & 0xC0 != 0x80)  # of each character, and of the end
    spaces = content[offsets] == ord(" ")
    goes_on = np.append(~(spaces[:-2] & spaces[1:-1]), False)  # whether the next character is of the same word
    owners, starts = np.repeat(np.arange(len(texts)), list(map(len, padded))), np.arange(len(offsets) - 1)
    cells = []
    for size in range(1, LONGEST + 1):
        hashes = _murmur3(content, offsets[starts], offsets[starts + size] - offsets[starts])
        cells.append(owners[starts] * COLUMNS + np.abs(hashes.view(np.int32)) % COLUMNS)
        starts = starts[goes_on[starts + size - 1]]
    found, counts = np.unique(np.concatenate(cells), return_counts=True)
    bounds = np.searchsorted(found, np.arange(len(texts) + 1) * COLUMNS).astype(np.int32)
    return sparse.csr_array((counts.astype("f4"), (found % COLUMNS).astype(np.int32), bounds), (len(texts), COLUMNS))


def _murmur3(content: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Appleby's MurmurHash3 (x86, 32 bits, seed 0) of each stretch of bytes."""
    quads = np.ndarray(len(content) - 3, "<u4", content, strides=1)  # the four bytes from each place
    hashes = np.zeros(len(starts), np.uint32)
    for at in range(0, lengths.max(initial=0), 4):
        left = (lengths - at).clip(0, 4)
        block = quads[np.minimum(starts + at, len(quads) - 1)] & _FIRST_BYTES[left]
        hashes ^= _rotated(block * 0xCC9E2D51, 15) * 0x1B873593
        hashes = np.where(left == 4, _rotated(hashes, 13) * 5 + 0xE6546B64, hashes)
    hashes ^= lengths.astype(np.uint32)
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
        hashes = (hashes ^ hashes >> shift) * factor
    return hashes


def _rotated(values: np.ndarray, bits: int) -> np.ndarray:
    return values << bits | values >> 32 - bits
