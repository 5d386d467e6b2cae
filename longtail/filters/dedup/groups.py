"""Addresses of pages among shards, and the best page of a group."""

import numpy as np

WHOLE = 1 << 62  # the highest bit of a rank


def address_of(shard: int, rows: np.ndarray) -> np.ndarray:
    return shard << 32 | rows


def shard_of(addresses: np.ndarray) -> np.ndarray:
    return addresses >> 32


def row_of(addresses: np.ndarray) -> np.ndarray:
    return addresses & 0xFFFFFFFF


def best_rows(keys: np.ndarray, ranks: np.ndarray, addresses: np.ndarray) -> np.ndarray:
    """For each row, the row with the same key and the highest rank. Of equal ones, the lowest address wins."""
    best = np.arange(len(keys))
    order = np.argsort(keys)
    same = np.flatnonzero(np.diff(keys[order]) == 0)
    shared = order[np.union1d(same, same + 1)]  # most keys stand alone, and are spared the slow sort
    shared = shared[np.lexsort((addresses[shared], -ranks[shared], keys[shared]))]
    _, firsts, groups = np.unique(keys[shared], return_index=True, return_inverse=True)
    best[shared] = shared[firsts][groups]
    return best
