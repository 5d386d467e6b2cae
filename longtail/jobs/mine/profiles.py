"""Learns from a sample what is usual on a side, and corrects the side's vectors by it."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa

from longtail.engines import Work
from longtail.jobs.mine.arrays import Sized, read_arrays, write_arrays
from longtail.jobs.mine.shards import Shard, Side
from longtail.jobs.mine.sides import IDENTIFIED_LINES
from longtail.kernels import as_matrix
from longtail.mining.spaces import Space
from longtail.mining.strangers import label_shares
from longtail.mining.surface import Surface
from longtail.mining.vectors import Codes

SAMPLE_ROWS = 32_768


@dataclass(frozen=True)
class Profile:
    side: Side
    arrays: str
    shares: dict[str, float]  # of the labels that the language identifier gives

    def space(self) -> Space:
        return Space(**read_arrays(self.arrays, *Space._fields))

    def rarities(self) -> np.ndarray:
        return _read_rarities(self.arrays)

    def unpack(self, table: pa.Table) -> tuple[list[str], np.ndarray]:
        """The texts and corrected vectors of some of the side's sentences."""
        return table["text"].to_pylist(), self.space().correct(as_matrix(table["vector"], np.float16))


@lru_cache(maxsize=2)  # most tasks need both sides', which are 16 MB each
def _read_rarities(path: str) -> np.ndarray:
    return read_arrays(path, "rarities")["rarities"]


def profile_sides(work: Work, sides: list[Side], correction: str) -> list[Profile]:
    return work.map("sample sides", _profile, sides, correction)


def encode_for_search(work: Work, profile: Profile) -> list[Sized]:
    return work.map("correct vectors", _encode, profile.side.shards, profile.arrays)


def sketch_for_search(work: Work, profiles: list[Profile]) -> list[list[Sized]]:
    arrays = [profile.arrays for profile in profiles]
    return [work.map("sketch spelling", _sketch, profile.side.shards, arrays) for profile in profiles]


def _profile(side: Side, correction: str, out: str) -> Profile:
    sample = side.read(0, SAMPLE_ROWS, "text", "vector")
    texts, vectors = sample["text"].to_pylist(), as_matrix(sample["vector"], np.float16)
    arrays = write_arrays(
        f"{out}.npz", rarities=Surface.of(texts).rarities(), **Space.fit(vectors, correction)._asdict()
    )
    return Profile(side, arrays, label_shares(texts[:IDENTIFIED_LINES]))


def _encode(shard: Shard, arrays: str, out: str) -> Sized:
    corrected = Space(**read_arrays(arrays, *Space._fields)).correct(as_matrix(shard.read(["vector"])[0], np.float16))
    return _write_codes(corrected, shard, out)


def _sketch(shard: Shard, arrays: list[str], out: str) -> Sized:
    sketches = Surface.of(shard.read(["text"])[0].to_pylist()).sketches(np.minimum(*map(_read_rarities, arrays)))
    return _write_codes(sketches, shard, out)


def _write_codes(vectors: np.ndarray, shard: Shard, out: str) -> Sized:
    return write_arrays(f"{out}.npz", **Codes.of(vectors, shard.first)._asdict()), shard.count
