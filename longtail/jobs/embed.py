"""One unit vector for each line of a file."""

import shutil
from typing import Any

import numpy as np
import xxhash

from longtail.engines import open_work
from longtail.errors import UsageError
from longtail.mining.encoders import ENCODER_MEMORY, check_encoder, encode, load_encoder
from longtail.mining.inputs import growing_batches
from longtail.settings.base import Location
from longtail.settings.mining import EmbedSettings, EncoderSettings
from longtail.storage import files
from longtail.storage.userfiles import read_lines

SMALLEST_SHARD, LARGEST_SHARD = 128, 65_536


def embed(file: Location, out: Location, **settings: Any) -> int:
    """Write a float32 matrix to the `.npy` file `out`, with a row for each line of `file`, and return their number.

    Finished shards wait in the folder `<out>.work`, so a killed run resumes.
    """
    chosen, out = EmbedSettings.load(**settings), files.locate(out)
    if not out.endswith(".npy"):
        raise UsageError(f"Vectors are written in NumPy's format: give an --out that ends in .npy, not {out}.")
    encoder = chosen.only(EncoderSettings)
    version = check_encoder(encoder)
    with open_work(chosen, f"{out}.work") as work:
        batches = growing_batches(read_lines(file), SMALLEST_SHARD, LARGEST_SHARD)
        shards = [_write_shard(batch, work.folder) for batch in batches]
        shards = shards[::-1] or [_write_shard([], work.folder)]  # largest first, so workers end together
        paths, sizes = [path for path, _ in shards], [size for _, size in shards]
        needs: dict[str, Any] = {"gpu": True, "memory": ENCODER_MEMORY}
        parts = work.map("embed", _embed, paths, encoder, version=version, sizes=sizes, unit="lines", **needs)
        work.map("write", _join, [parts[::-1]], sum(sizes), out)
    files.remove(work.folder)
    return sum(sizes)


def _write_shard(lines: list[str], folder: str) -> tuple[str, int]:
    text = "\n".join([*lines, ""]).encode()
    files.write_bytes(path := f"{folder}/{xxhash.xxh3_128_hexdigest(text)}.txt", text)
    return path, len(lines)


def _embed(shard: str, settings: EncoderSettings, out: str) -> tuple[str, int]:
    vectors = encode(load_encoder(settings), files.read_bytes(shard).decode().split("\n")[:-1])
    with files.put(f"{out}.f32") as file:
        file.write(vectors.astype("<f4", copy=False).ravel().view(np.uint8).data)
    return f"{out}.f32", vectors.shape[1]


def _join(parts: list[tuple[str, int]], rows: int, path: str, out: str) -> None:
    with files.put(path) as file:
        np.lib.format.write_array_header_1_0(
            file, {"descr": "<f4", "fortran_order": False, "shape": (rows, parts[0][1])}
        )
        for part, _ in parts:
            with files.open_bytes(part) as vectors:
                shutil.copyfileobj(vectors, file, 1 << 20)
