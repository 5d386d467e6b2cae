"""Of a big side above its cap, takes the pages closest to the small side first."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from longtail.engines import Work
from longtail.jobs.mine.arrays import read_arrays, write_arrays
from longtail.jobs.mine.joins import index_tables, look_up, partitions_for
from longtail.storage import files

# What the cap needs to know of a page. Its ties are the key of its host, and then its links.
OUTLINES = pa.schema([("page", pa.int64()), ("sentences", pa.int64()), ("ties", pa.list_(pa.int64()))])
LINKED, SAME_HOST, UNRELATED = range(3)
LOTS = 65_536  # pages of one kind are drawn by lot, so a refresh keeps nearly the same ones


class Outline(NamedTuple):
    path: str  # of OUTLINES, with a row for each page of a file of documents
    sentences: int
    ties: int


class Cap(NamedTuple):
    ranks: str  # of each page of a file
    last_rank: int

    def taken(self) -> np.ndarray:
        return read_arrays(self.ranks, "ranks")["ranks"] <= self.last_rank


def apply_cap(work: Work, small: Sequence[Outline], big: Sequence[Outline], most: int) -> tuple[list[Cap], int]:
    """A cap for each of the big side's files, and the number of sentences within them."""
    count = partitions_for(sum(outline.ties for outline in (*small, *big)))
    paths = [outline.path for outline in small] or [files.write_table(f"{work.folder}/none", OUTLINES.empty_table())]
    index = index_tables(work, "list hosts", paths, "ties", count, [])
    known = look_up(work, "find related pages", [[outline.path] for outline in big], "ties", index)
    ranks = work.map("rank pages", _rank, list(zip(big, known, strict=True)), unit="files")
    ((last_rank, taken),) = work.map("apply cap", _find_last_rank, [ranks], most)
    return [Cap(path, last_rank) for path in ranks], taken


def _rank(item: tuple[Outline, list[str]], out: str) -> str:
    pages = files.read_table([item[0].path])
    ties, owners = pc.list_flatten(pages["ties"]).to_numpy(), pc.list_parent_indices(pages["ties"]).to_numpy()
    shared, is_host = np.isin(ties, files.read_table(item[1])["ties"].to_numpy()), np.diff(owners, prepend=-1) > 0
    kinds = np.full(len(pages), UNRELATED)
    kinds[owners[shared & is_host & (ties >= 0)]] = SAME_HOST
    kinds[owners[shared & ~is_host]] = LINKED
    ranks = kinds * LOTS + pages["page"].to_numpy() % LOTS
    counts = np.bincount(ranks, pages["sentences"].to_numpy(), (UNRELATED + 1) * LOTS)
    return write_arrays(f"{out}.npz", ranks=ranks.astype(np.int32), counts=counts.astype(np.int32))


def _find_last_rank(paths: list[str], most: int, out: str) -> tuple[int, int]:
    totals = np.cumsum(sum(read_arrays(path, "counts")["counts"].astype(np.int64) for path in paths))
    last = int(np.searchsorted(totals, most))
    return last, int(totals[last])
