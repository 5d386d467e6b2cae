"""Named NumPy arrays as whole files, which is how the steps hand on numbers."""

import io

import numpy as np

from longtail.storage import files


def write_arrays(path: str, **arrays: np.ndarray) -> str:
    content = io.BytesIO()
    np.savez(content, allow_pickle=False, **arrays)
    files.write_bytes(path, content.getvalue())
    return path


def read_arrays(path: str, *names: str) -> dict[str, np.ndarray]:
    """The arrays with these names, or all."""
    with files.filesystem(path).open(path) as file, np.load(file) as arrays:
        return {name: arrays[name] for name in names or arrays}
