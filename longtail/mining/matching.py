"""Takes candidate pairs greedily, best first, such that no sentence is used twice.

A candidate has a row, or claim, for each of its sentences. Its `rank` decides, and then its lower `name`. Where the
claims are too many to hold, two steps take turns on partitions of them, and come to the very same choice: a candidate
that leads on all its sentences has `won`, and one that shares a sentence with a winner has `lost`.
"""

import numpy as np
import pyarrow as pa

from longtail.kernels import kernel

TAKEN = np.inf  # the rank of a claim that only keeps others off its sentence


def decide_all(claims: pa.Table) -> pa.Table:
    """A row for each candidate, with `won`, given every claim."""
    order = np.lexsort((claims["name"].to_numpy(), -claims["rank"].to_numpy()))
    starts = _starts(claims["name"].to_numpy()[order])
    sentences = np.unique(claims["sentence"].to_numpy(), return_inverse=True)[1][order]
    return _with(claims.take(order[starts]), won=_first_uses(sentences, np.append(starts, len(order))))


def compare(claims: pa.Table) -> pa.Table:
    """Marks each claim as `leading`, `lost` or neither, given all claims on these sentences."""
    sentences, names = claims["sentence"].to_numpy(), claims["name"].to_numpy()
    order = np.lexsort((names, -claims["rank"].to_numpy(), sentences))
    leaders = order[np.searchsorted(sentences[order], sentences)]
    leading = names == names[leaders]
    return _with(claims, leading=leading, lost=~leading & claims["won"].to_numpy()[leaders])


def settle(claims: pa.Table) -> tuple[pa.Table, pa.Table]:
    """A row for each candidate that has ended, and the others' claims, given all compared claims of these candidates.

    A winner stays for one more turn, so that its rivals learn of it.
    """
    _, firsts, owners = np.unique(claims["name"].to_numpy(), return_index=True, return_inverse=True)
    beaten = np.bincount(owners, ~claims["leading"].to_numpy()) > 0
    ended = np.bincount(owners, claims["lost"].to_numpy() | claims["won"].to_numpy()) > 0
    claims = claims.drop_columns(["leading", "lost"])
    return claims.take(firsts[ended]), _with(claims, won=~beaten[owners]).filter(~ended[owners])


def _with(table: pa.Table, **columns: np.ndarray) -> pa.Table:
    return pa.table(dict(zip(table.column_names, table.columns, strict=True)) | columns)


def _starts(names: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.append(True, names[1:] != names[:-1])[: len(names)])


@kernel
def _first_uses(sentences: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    won, taken = np.ones(len(bounds) - 1, np.bool_), np.zeros(len(sentences), np.bool_)
    for candidate in range(len(won)):
        claims = range(bounds[candidate], bounds[candidate + 1])
        for claim in claims:
            won[candidate] &= not taken[sentences[claim]]
        for claim in claims:
            taken[sentences[claim]] |= won[candidate]
    return won
