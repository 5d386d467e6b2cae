"""Neighbour lists: for each vector a row of int64, best first, each a score above a row number."""

from collections.abc import Iterable

import numpy as np

NEIGHBOURS = 12
SCORE_STEPS = 1 << 24
NONE = np.iinfo(np.int64).min


def no_neighbours(count: int) -> np.ndarray:
    return np.full((count, NEIGHBOURS), NONE)


def merge(lists: Iterable[np.ndarray], count: int) -> np.ndarray:
    """The best of several lists for the same `count` vectors."""
    best = no_neighbours(count)
    for more in lists:
        best = np.sort(np.hstack([best, more]), axis=1)[:, : -NEIGHBOURS - 1 : -1]
    return np.ascontiguousarray(best)


def unpack(lists: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Row numbers and scores. An empty place is row -1, with score 0."""
    found = lists != NONE
    return np.where(found, lists & 0xFFFFFFFF, -1), np.where(found, (lists >> 32) / SCORE_STEPS, 0).astype(np.float32)
