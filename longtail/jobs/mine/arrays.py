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


def write_bundle(prefix: str, rows: np.ndarray, texts: list[str], vectors: np.ndarray) -> None:
    """Some sentences of a side, gathered once so that later steps need not read every shard."""
    files.write_table(f"{prefix}.parquet", pa.table({"text": pa.array(texts, pa.string())}))
    write_arrays(f"{prefix}.npz", rows=rows, vectors=vectors.astype(np.float16))


def read_bundle(prefix: str) -> tuple[np.ndarray, list[str], np.ndarray]:
    rows, vectors = read_arrays(f"{prefix}.npz").values()
    return rows, files.read_table([f"{prefix}.parquet"])["text"].to_pylist(), vectors.astype(np.float32)
