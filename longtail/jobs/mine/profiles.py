"""Learns from a sample what is usual on a side, and corrects the side's vectors by it."""

from dataclasses import dataclass

import numpy as np

from longtail.engines import Work
from longtail.jobs.mine.arrays import read_arrays, write_arrays
from longtail.jobs.mine.neighbours import Sized
from longtail.jobs.mine.shards import Shard, Side
from longtail.jobs.mine.sides import IDENTIFIED_LINES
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
        return read_arrays(self.arrays, "rarities")["rarities"]

    def read(self, rows: np.ndarray) -> tuple[list[str], np.ndarray]:
        """Texts and corrected vectors."""
        texts, vectors = self.side.read(rows)
        return texts, self.space().correct(vectors)


def profile_sides(work: Work, sides: list[Side], correction: str) -> list[Profile]:
    return work.map("sample sides", _profile, sides, correction)


def encode_for_search(work: Work, profile: Profile) -> list[Sized]:
    return work.map("correct vectors", _encode, profile.side.shards, profile.arrays)


def _profile(side: Side, correction: str, out: str) -> Profile:
    texts, vectors = side.read(np.arange(min(len(side), SAMPLE_ROWS)))
    arrays = write_arrays(
        f"{out}.npz", rarities=Surface.of(texts).rarities(), **Space.fit(vectors, correction)._asdict()
    )
    return Profile(side, arrays, label_shares(texts[:IDENTIFIED_LINES]))


def _encode(shard: Shard, arrays: str, out: str) -> tuple[str, int]:
    corrected = Space(**read_arrays(arrays, *Space._fields)).correct(shard.read()[1])
    return write_arrays(f"{out}.npz", **Codes.of(corrected, shard.first)._asdict()), shard.count
