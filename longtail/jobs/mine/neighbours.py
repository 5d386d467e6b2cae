"""Searches both ways in tasks that each hold a block of the small side and stream some of the big side."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from longtail.engines import Work
from longtail.jobs.mine.arrays import Sized, read_arrays, write_arrays
from longtail.mining.neighbours import NEIGHBOURS, NONE, merge, no_neighbours
from longtail.mining.vectors import Codes

HELD_ROWS = 131_072
FEWEST_STREAMED, MOST_STREAMED, USUAL_TASKS = 4096, 1_048_576, 32
FEWEST_FOR_FAISS, COMPARISONS_FOR_FAISS = 30_000, 10**10
SAMPLE_ROWS, CANDIDATES, SPELLED_ALIKE = 16_384, 24, 4

Pack = list[Sized]  # files of `Codes`, for the next rows of a side


@dataclass(frozen=True)
class Neighbours:
    """Files of neighbour lists. Each holds one array, for the next rows of its side."""

    forward: list[Sized]
    backward: list[Sized]


def find_neighbours(work: Work, small: Pack, big: Pack, method: str = "auto") -> Neighbours:
    grid = _grid(small, big)
    huge = _rows(small) >= FEWEST_FOR_FAISS and _rows(small) * _rows(big) >= COMPARISONS_FOR_FAISS
    if method == "exact" or (method == "auto" and not huge):
        return _search_grid(work, grid, NEIGHBOURS)
    (axes,) = work.map("find axes", _find_axes, [(small, big)])
    shortened = [work.map("shorten vectors", _shorten, packs, axes) for packs in grid]
    return _rerank_grid(work, grid, _search_grid(work, shortened, CANDIDATES))


def add_neighbours(work: Work, found: Neighbours, codes: list[Pack], sketches: list[Pack]) -> Neighbours:
    """Lengthen the forward lists by the few nearest in `sketches`, scored like the others by their `codes`."""
    more = _rerank_grid(work, _grid(*codes), _search_grid(work, _grid(*sketches), SPELLED_ALIKE))
    pairs = list(zip(found.forward, more.forward, strict=True))
    return Neighbours(work.map("add neighbours", _lengthen, pairs), found.backward)


def lists_at(parts: Sequence[Sized], rows: np.ndarray) -> np.ndarray:
    """The neighbour lists of `rows`, which rise."""
    lists, first = [], 0
    for path, count in parts:
        if len(inside := rows[(rows >= first) & (rows < first + count)]):
            lists.append(read_arrays(path)["lists"][inside - first])
        first += count
    return np.concatenate(lists) if lists else no_neighbours(0)


def _grid(small: Pack, big: Pack) -> list[list[Pack]]:
    streamed_rows = min(max(_rows(big) // USUAL_TASKS, FEWEST_STREAMED), MOST_STREAMED)
    return [_pack(small, HELD_ROWS), _pack(big, streamed_rows)]


def _rerank_grid(work: Work, grid: Sequence[list[Pack]], candidates: Neighbours) -> Neighbours:
    blocks, streams = zip(grid[0], candidates.forward, strict=True), zip(grid[1], candidates.backward, strict=True)
    return _merged(work, work.map("rerank", _rerank, list(product(blocks, streams))), len(grid[1]))


def _search_grid(work: Work, grid: Sequence[list[Pack]], places: int) -> Neighbours:
    cells = list(product(*grid))
    sizes = [_rows(block) * _rows(stream) / 1e6 for block, stream in cells]
    found = work.map("search", _search, cells, places, gpu=True, sizes=sizes, unit="million comparisons")
    return _merged(work, found, len(grid[1]))


def _merged(work: Work, cells: list[str], width: int) -> Neighbours:
    rows = [("forward", cells[start : start + width]) for start in range(0, len(cells), width)]
    merged = work.map("merge neighbours", _merge, rows + [("backward", cells[n::width]) for n in range(width)])
    return Neighbours(merged[: len(rows)], merged[len(rows) :])


def _search(cell: tuple[Pack, Pack], places: int, out: str) -> str:
    from longtail.mining.search import search

    held = _read(cell[0])
    forward, backward = (no_neighbours(_rows(pack), places) for pack in cell)
    for span, streamed in _stream(cell[1]):
        search(held, streamed, forward, backward[span])
    return write_arrays(f"{out}.npz", forward=forward, backward=backward)


def _find_axes(sides: tuple[Pack, Pack], out: str) -> str:
    from longtail.mining.axes import find_axes

    samples = [_read(_pack(side, HELD_ROWS)[0]).codes[:SAMPLE_ROWS] for side in sides]
    return write_arrays(f"{out}.npz", axes=find_axes(np.vstack(samples)))


def _shorten(pack: Pack, axes: str, out: str) -> Pack:
    from longtail.mining.axes import project

    matrix = read_arrays(axes)["axes"]
    return [
        (write_arrays(f"{out}-{number}.npz", **project(_read([part]), matrix)._asdict()), part[1])
        for number, part in enumerate(pack)
    ]


def _rerank(cell: tuple[tuple[Pack, Sized], tuple[Pack, Sized]], out: str) -> str:
    from longtail.mining.search import rerank

    held, candidates = _read(cell[0][0]), [read_arrays(path)["lists"] for _, (path, _) in cell]
    forward, backward = (no_neighbours(len(lists)) for lists in candidates)
    for span, streamed in _stream(cell[1][0]):
        rerank(candidates[0], held, streamed, forward)
        rerank(candidates[1][span], streamed, held, backward[span])
    return write_arrays(f"{out}.npz", forward=forward, backward=backward)


def _merge(line: tuple[str, list[str]], out: str) -> Sized:
    direction, cells = line
    lists = merge(read_arrays(cell, direction)[direction] for cell in cells)
    return write_arrays(f"{out}.npz", lists=lists), len(lists)


def _lengthen(both: tuple[Sized, Sized], out: str) -> Sized:
    lists, more = (read_arrays(path)["lists"] for path, _ in both)
    more = more[:, :SPELLED_ALIKE]
    more[(more[:, :, None] == lists[:, None]).any(axis=2)] = NONE
    return write_arrays(f"{out}.npz", lists=np.hstack([lists, more])), len(lists)


def _read(pack: Pack) -> Codes:
    return Codes.joined(Codes(**read_arrays(path)) for path, _ in pack)


def _stream(pack: Pack) -> Iterator[tuple[slice, Codes]]:
    start = 0
    for part in _pack(pack, HELD_ROWS // 2):
        yield slice(start, start := start + _rows(part)), _read(part)


def _pack(parts: Pack, rows: int) -> list[Pack]:
    packs, room = list[Pack](), 0
    for part in parts:
        if not packs or part[1] > room:
            packs.append([])
            room = rows
        packs[-1].append(part)
        room -= part[1]
    return packs


def _rows(parts: Pack) -> int:
    return sum(count for _, count in parts)
