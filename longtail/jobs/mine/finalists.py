"""Scores each small-side sentence's neighbours, and keeps the best few with all that later rounds need."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from longtail.engines import Work
from longtail.jobs.mine.arrays import Sized, read_arrays, write_arrays, write_bundle
from longtail.jobs.mine.joins import Shelf, answers, look_up
from longtail.jobs.mine.neighbours import Neighbours, lists_at
from longtail.jobs.mine.profiles import Profile
from longtail.kernels import as_column, as_matrix
from longtail.mining.evidence import ODD_LENGTH, Comparison, is_copy, meaning_level, score_neighbours
from longtail.mining.neighbours import unpack
from longtail.mining.strangers import are_strangers
from longtail.mining.surface import Surface
from longtail.storage import files

BLOCK_ROWS = 8192
FINALISTS = 4

Block = tuple[int, int]  # a range of the small side's rows


def find_finalists(work: Work, small: Profile, big: Profile, neighbours: Neighbours) -> list[str]:
    """For each block a prefix. Its `.npz` has the pairs' numbers, and `-0` and `-1` have each side's sentences."""
    blocks = [(first, min(first + BLOCK_ROWS, len(small.side))) for first in range(0, len(small.side), BLOCK_ROWS)]
    sizes = [end - first for first, end in blocks]
    listed = work.map("list neighbours", _list_targets, blocks, neighbours.forward)
    texts = big.side.index("row", "text")
    index = replace(texts, shelves=[_WithNeighbours(shelf, neighbours.backward) for shelf in texts.shelves])
    items = list(zip(blocks, look_up(work, "fetch neighbours", listed, "target", index), strict=True))
    scored = work.map("score", _score, items, small, big, neighbours.forward, sizes=sizes, unit="sentences")

    askers = [[f"{prefix}.parquet"] for prefix in scored]
    targets = look_up(work, "fetch finalists", askers, "target", big.side.index("row", "text", "vector"))
    fetched = list(zip(blocks, scored, targets, strict=True))
    return work.map("check finalists", _check, fetched, small, big, sizes=sizes, unit="sentences")


@dataclass(frozen=True)
class _WithNeighbours:
    shelf: Shelf
    lists: list[Sized]

    def read(self) -> tuple[np.ndarray, pa.Table]:
        rows, table = self.shelf.read()
        return rows, table.append_column("lists", as_column(lists_at(self.lists, rows)))


def _list_targets(block: Block, forward: list[Sized], out: str) -> list[str]:
    others, _ = unpack(lists_at(forward, np.arange(*block)))
    return [files.write_table(f"{out}.parquet", pa.table({"target": others[others >= 0]}))]


def _score(item: tuple[Block, list[str]], small: Profile, big: Profile, forward: list[Sized], out: str) -> str:
    """Writes the finalists' numbers, and their distinct targets."""
    block, fetched = item
    rows, rarities = np.arange(*block), np.stack([small.rarities(), big.rarities()])
    others, meaning = unpack(lists_at(forward, rows))
    found = others >= 0
    targets, right = np.unique(others[found], return_inverse=True)
    left, neighbours = np.nonzero(found)[0], answers(fetched, targets)
    back, back_meaning = unpack(as_matrix(neighbours["lists"], np.int64))
    texts = [table["text"].to_pylist() for table in (small.side.read(*block, "text"), neighbours)]

    compared = Comparison(Surface.of(texts[0]), Surface.of(texts[1]), rarities, left, right)
    score, alike = score_neighbours(compared, meaning, found, meaning_level(back_meaning, back >= 0))
    ratio = compared.length_ratio()
    order = np.lexsort((ODD_LENGTH * abs(ratio) - score, left))
    best = order[np.arange(len(order)) - np.searchsorted(left, left) < FINALISTS]
    left, right, copies = left[best], right[best], alike[best]
    copies[copies] = [is_copy(texts[0][a], texts[1][b]) for a, b in zip(left[copies], right[copies], strict=True)]

    kept, right = np.unique(right, return_inverse=True)
    files.write_table(f"{out}.parquet", pa.table({"target": targets[kept]}))
    write_arrays(f"{out}.npz", left=left, right=right, score=score[best], ratio=ratio[best], copies=copies)
    return out


def _check(item: tuple[Block, str, list[str]], small: Profile, big: Profile, out: str) -> str:
    """Adds what is worth its cost only for finalists: their vectors, and whether they are in their side's language."""
    block, scored, fetched = item
    left, right, score, ratio, copies = read_arrays(f"{scored}.npz").values()
    rows, targets = np.arange(*block), files.read_table([f"{scored}.parquet"])["target"].to_numpy()
    tables = small.side.read(*block, "text", "vector"), answers(fetched, targets)
    strangers = []
    for number, (own, other, wanted) in enumerate(((small, big, rows), (big, small, targets))):
        texts, vectors = own.unpack(tables[number])
        strangers.append(are_strangers(texts, own.side.label, own.shares, other.side.label))
        write_bundle(f"{out}-{number}", wanted, texts, vectors)
    write_arrays(
        f"{out}.npz",
        rows=rows[left],
        others=targets[right],
        score=score.astype(np.float32),
        ratio=ratio,
        copies=copies,
        strangers=strangers[0][left] | strangers[1][right],
    )
    return out
