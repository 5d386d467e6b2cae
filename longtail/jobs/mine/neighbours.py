"""Searches both ways in tasks that each hold a block of the small side and stream some of the big side."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from longtail.engines import Work
from longtail.jobs.mine.arrays import read_arrays, write_arrays
from longtail.jobs.mine.shards import LARGEST_SHARD
from longtail.mining.neighbours import merge, no_neighbours
from longtail.mining.vectors import Codes

HELD_ROWS = 131_072
FEWEST_STREAMED, MOST_STREAMED, USUAL_TASKS = 4096, 1_048_576, 32
FEWEST_FOR_FAISS, COMPARISONS_FOR_FAISS = 100_000, 10**12
CLUSTERED_ROWS = 32_768

Sized = tuple[str, int]  # a file of `Codes`, and its rows


@dataclass(frozen=True)
class Neighbours:
    """Files of neighbour lists. Each holds one array, for the next rows of its side."""

    forward: list[Sized]
    backward: list[Sized]


def find_neighbours(work: Work, small: Sequence[Sized], big: Sequence[Sized], method: str = "auto") -> Neighbours:
    huge = _rows(small) >= FEWEST_FOR_FAISS and _rows(small) * _rows(big) >= COMPARISONS_FOR_FAISS
    cells = None
    if method == "faiss" or (method == "auto" and huge):
        (cells,) = work.map("cluster vectors", _cluster, [small], gpu=True)
    streamed_rows = min(max(_rows(big) // USUAL_TASKS, FEWEST_STREAMED), MOST_STREAMED)
    blocks, streams = _pack(small, HELD_ROWS), _pack(big, streamed_rows)
    items = [(block, stream) for block in blocks for stream in streams]
    sizes = [_rows(block) * _rows(stream) / 1e6 for block, stream in items]
    found = work.map("search", _search, items, cells, gpu=True, sizes=sizes, unit="million comparisons")
    width = len(streams)
    merges = [("forward", found[n * width : (n + 1) * width], _rows(block)) for n, block in enumerate(blocks)]
    merges += [("backward", found[n::width], _rows(stream)) for n, stream in enumerate(streams)]
    merged = work.map("merge neighbours", _merge, merges)
    return Neighbours(merged[: len(blocks)], merged[len(blocks) :])


def lists_at(parts: Sequence[Sized], rows: np.ndarray) -> np.ndarray:
    """The neighbour lists of `rows`."""
    lists, first = no_neighbours(len(rows)), 0
    for path, count in parts:
        if (inside := (rows >= first) & (rows < first + count)).any():
            lists[inside] = read_arrays(path)["lists"][rows[inside] - first]
        first += count
    return lists


def read_codes(path: str) -> Codes:
    return Codes(**read_arrays(path))


def _cluster(small: list[Sized], out: str) -> str:
    from longtail.mining.search import find_centroids

    sample = Codes.joined(read_codes(path) for path, _ in _pack(small, CLUSTERED_ROWS + LARGEST_SHARD)[0])
    return write_arrays(f"{out}.npz", centroids=find_centroids(sample.take(slice(CLUSTERED_ROWS))))


def _search(item: tuple[list[Sized], list[Sized]], cells: str | None, out: str) -> str:
    from longtail.mining.search import search, search_nearby

    block, stream = item
    held = Codes.joined(read_codes(path) for path, _ in block)
    forward, backward = no_neighbours(len(held.rows)), []
    compare = search_nearby(held, read_arrays(cells)["centroids"]) if cells else partial(search, held)
    for part in _pack(stream, HELD_ROWS // 2):
        backward.append(no_neighbours(_rows(part)))
        compare(Codes.joined(read_codes(path) for path, _ in part), forward, backward[-1])
    return write_arrays(f"{out}.npz", forward=forward, backward=np.concatenate(backward))


def _merge(item: tuple[str, list[str], int], out: str) -> tuple[str, int]:
    direction, paths, count = item
    lists = merge((read_arrays(path, direction)[direction] for path in paths), count)
    return write_arrays(f"{out}.npz", lists=lists), count


def _pack(parts: Sequence[Sized], rows: int) -> list[list[Sized]]:
    packs: list[list[Sized]] = []
    for part in parts:
        if not packs or _rows(packs[-1]) + part[1] > rows:
            packs.append([])
        packs[-1].append(part)
    return packs


def _rows(parts: Sequence[Sized]) -> int:
    return sum(count for _, count in parts)
