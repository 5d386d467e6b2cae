"""Documents as Arrow lists of lines, with other per-line columns alongside."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def split_lines(texts: pa.Array) -> pa.ListArray:
    """An empty text has no lines."""
    lines = pc.split_pattern(texts, "\n")
    return keep_lines(lines, pc.binary_length(lines.flatten()).to_numpy() > 0)


def join_lines(lines: pa.ListArray) -> pa.Array:
    return pc.binary_join(lines, "\n")


def owners(lines: pa.ListArray) -> np.ndarray:
    """For each line, the number of its document."""
    return np.repeat(np.arange(len(lines)), lines.value_lengths().to_numpy())


def keep_lines(column: pa.ListArray, keep: np.ndarray) -> pa.ListArray:
    """A per-line column without the lines that the flat mask `keep` leaves out."""
    counts = np.bincount(owners(column)[keep], minlength=len(column))
    offsets = np.concatenate([[0], counts.cumsum()]).astype(np.int32)
    values = column.flatten() if keep.all() else column.flatten().filter(keep)
    return pa.ListArray.from_arrays(offsets, values, column.type)
