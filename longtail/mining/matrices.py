"""Sparse matrices with a row for each text, and a column for each word or other item."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

Parts = tuple[np.ndarray, np.ndarray, np.ndarray]


def count_items(texts: Iterable[Iterable[str]], numbers: dict[str, int]) -> sparse.csr_array:
    """A 1 for each item of each text, in their order. Items that `numbers` lacks are added to it."""
    rows = [[numbers.setdefault(item, len(numbers)) for item in text] for text in texts]
    columns, bounds = np.array([item for row in rows for item in row], np.int32), np.cumsum([0, *map(len, rows)])
    return sparse.csr_array((np.ones(len(columns), np.float32), columns, bounds), (len(rows), len(numbers)))


def with_weights(matrix: sparse.csr_array, weights: np.ndarray) -> sparse.csr_array:
    """Each entry replaced by its column's weight. The indices are copied, since SciPy may sort them in place."""
    return sparse.csr_array((weights[matrix.indices], matrix.indices.copy(), matrix.indptr), matrix.shape)


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    squares = sparse.csr_array((matrix.data**2, matrix.indices, matrix.indptr), matrix.shape)
    return scaled(matrix, 1 / (np.sqrt(squares.sum(axis=1)) + np.float32(1e-6)))


def scaled(matrix: sparse.csr_array, rows: np.ndarray | float = 1, columns: np.ndarray | float = 1) -> sparse.csr_array:
    """With each row and each column multiplied by its factor."""
    rows, columns = np.broadcast_to(rows, matrix.shape[0]), np.broadcast_to(columns, matrix.shape[1])
    values = matrix.data * np.repeat(rows, np.diff(matrix.indptr)) * columns[matrix.indices]
    return sparse.csr_array((np.float32(values), matrix.indices.copy(), matrix.indptr), matrix.shape)


def parts(matrix: sparse.csr_array) -> Parts:
    """For a kernel."""
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False), matrix.data
