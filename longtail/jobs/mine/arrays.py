"""Named NumPy arrays as whole files, which is how the steps hand on numbers."""

import io

import numpy as np
import pyarrow as pa

from longtail.storage import files

Sized = tuple[str, int]  # a file, and its rows


def write_arrays(path: str, **arrays: np.ndarray) -> str:
    content = io.BytesIO()
    np.savez(content, allow_pickle=False, **arrays)
    files.write_bytes(path, content.getvalue())
    return path


def read_arrays(path: str, *names: str) -> dict[str, np.ndarray]:
    """The arrays with these names, or all."""
    with files.filesystem(path).open(path) as file, np.load(file) as arrays:
        return {name: arrays[name] for name in names or arrays}


def as_column(matrix: np.ndarray) -> pa.Array:
    """Each row as one value, so that it can go through a shuffle."""
    kind = pa.binary(matrix.shape[1] * matrix.itemsize)
    return pa.Array.from_buffers(kind, len(matrix), [None, pa.py_buffer(np.ascontiguousarray(matrix))])


def as_matrix(column: pa.ChunkedArray, kind: type) -> np.ndarray:
    values, width = column.combine_chunks(), column.type.byte_width
    content = np.frombuffer(values.buffers()[1] or b"", np.uint8)[values.offset * width :][: len(values) * width]
    return content.reshape(-1, width).view(kind)


def write_bundle(prefix: str, rows: np.ndarray, texts: list[str], vectors: np.ndarray) -> None:
    """Some sentences of a side, gathered once so that later steps need not read every shard."""
    files.write_table(f"{prefix}.parquet", pa.table({"text": pa.array(texts, pa.string())}))
    write_arrays(f"{prefix}.npz", rows=rows, vectors=vectors.astype(np.float16))


def read_bundle(prefix: str) -> tuple[np.ndarray, list[str], np.ndarray]:
    rows, vectors = read_arrays(f"{prefix}.npz").values()
    return rows, files.read_table([f"{prefix}.parquet"])["text"].to_pylist(), vectors.astype(np.float32)
