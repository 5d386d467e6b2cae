"""The one scan of a dataset's index in a refresh: which published pages share a band with a new page?

A Bloom filter of the new pages' keys passes those, and a few others. Only they take part in dedup.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa

from longtail.engines import Work
from longtail.filters.dedup.signatures import KEYS, band_keys, scramble
from longtail.jobs.build.shards import MOST_ROWS, SIGNED, Shard, group_files, send
from longtail.storage import files

BITS_PER_KEY, PROBES = 32, 3  # then about one unrelated page in sixty passes
MOST_FILTER_BYTES = 256 << 20
FEWEST_BITS_PER_KEY = 8  # a fuller filter would pass nearly every page
SHARDS_PER_TASK = 16


def overlapping(work: Work, shards: Sequence[Shard], published: Sequence[Shard]) -> list[Shard]:
    """The published pages that new ones may duplicate, in their order, as shards numbered after the new ones."""
    if not shards or not published:
        return []
    keys = sum(shard.rows or MOST_ROWS for shard in shards) * KEYS
    size, sieve = min(keys * BITS_PER_KEY // 8, MOST_FILTER_BYTES), None
    if size * 8 >= keys * FEWEST_BITS_PER_KEY:
        groups = [shards[first : first + SHARDS_PER_TASK] for first in range(0, len(shards), SHARDS_PER_TASK)]
        parts = work.map("mark-keys", _mark_keys, groups, size)
        sieve = work.map("join-keys", _join, [parts])[0] if parts[1:] else parts[0]
    rows = {path: count for path, count in work.map("sift", _sift, published, sieve) if path}
    return [Shard(number, paths, is_published=True) for number, paths in enumerate(group_files(rows), len(shards))]


def _mark_keys(shards: Sequence[Shard], size: int, out: str) -> str:
    bits = np.zeros(size, np.uint8)
    for shard in shards:
        np.bitwise_or.at(bits, *_places(shard.load(*SIGNED), size))
    files.write_bytes(f"{out}.bits", bits.tobytes())
    return f"{out}.bits"


def _join(parts: list[str], out: str) -> str:
    bits = np.frombuffer(files.read_bytes(parts[0]), np.uint8).copy()
    for part in parts[1:]:
        bits |= np.frombuffer(files.read_bytes(part), np.uint8)
    files.write_bytes(f"{out}.bits", bits.tobytes())
    return f"{out}.bits"


def _sift(shard: Shard, sieve: str | None, out: str) -> tuple[str | None, int]:
    kept = []
    for pages in files.stream_tables(shard.paths, SIGNED):
        if sieve:
            places, masks = _places(pages, len(bits := _load(sieve)))
            pages = pages.filter((bits[places] & masks).all(axis=0).any(axis=1))
        kept.append(pages)
    return send(out, pa.concat_tables(kept)), sum(map(len, kept))


def _places(pages: pa.Table, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The byte and the bit for each probe, page and key."""
    keys = band_keys(pages)
    probes = np.stack([scramble(keys + probe) for probe in range(PROBES)])
    return (probes >> 3) % size, np.uint8(1) << (probes & 7).astype(np.uint8)


@lru_cache(maxsize=1)
def _load(path: str) -> np.ndarray:
    return np.frombuffer(files.read_bytes(path), np.uint8)
