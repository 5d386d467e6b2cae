"""Merges mined and aligned pairs. A published sentence is never paired again, which makes every rerun safe."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from longtail.corpus.schemas import conform
from longtail.engines import Work
from longtail.jobs.mine.arrays import Sized, read_arrays
from longtail.jobs.mine.contest import ENDS, ROWS, contest, write_claims
from longtail.jobs.mine.joins import regroup
from longtail.jobs.mine.matches import Matches
from longtail.jobs.mine.published import find_published
from longtail.jobs.mine.shards import Side
from longtail.storage import files

# Pairs before they get their text. Aligned ones may join sentences, and name the page that they were aligned on.
CHOSEN = pa.schema(
    [
        ("name", pa.int64()),
        ("rank", pa.float64()),
        *((column, pa.list_(pa.int64())) for column in ROWS),
        *((f"{end}_{name}", pa.string()) for end in ENDS for name in ("id", "url")),
        ("score", pa.float32()),
    ]
)
FILE_ROWS = 250_000


def choose(
    work: Work, matches: Matches, aligned: list[str], sides: Mapping[str, Side], published: list[str], least: float
) -> tuple[list[list[str]], float]:
    """The new pairs as CHOSEN, in a group of files for each file to publish, and the best score of any candidate."""
    step = "choose pairs"
    offers = work.map(step, _claim_mined, matches.winners, matches, least)
    offers += work.map(step, _claim_aligned, aligned, least)
    claims = [offer for offer, _ in offers]
    for end, (column, side) in enumerate(sides.items() if published else ()):
        claims += work.map(step, _claim_taken, find_published(work, published, column, side), end)
    paths, counts = zip(*(part.winners for part in contest(work, step, claims)), strict=True)
    chosen = regroup(work, step, paths, "name", -(-sum(counts) // FILE_ROWS)) if any(counts) else []
    return chosen, max(best for _, best in offers)


def _claim_mined(path: str, matches: Matches, least: float, out: str) -> tuple[Sized, float]:
    table = matches.read(path)
    bounds, score = np.arange(len(table) + 1, dtype=np.int32), np.float32(table["probability"].to_numpy())
    lists = {column: pa.ListArray.from_arrays(bounds, table[column].combine_chunks()) for column in ROWS}
    return _claim(conform(table, CHOSEN, score=score, rank=score, **lists), least, out)


def _claim_aligned(path: str, least: float, out: str) -> tuple[Sized, float]:
    return _claim(files.read_table([path]).cast(CHOSEN), least, out)


def _claim(table: pa.Table, least: float, out: str) -> tuple[Sized, float]:
    scores = table["score"].to_numpy()
    return write_claims(f"{out}.parquet", table.filter(scores >= least)), float(scores.max(initial=0))


def _claim_taken(path: str, end: int, out: str) -> Sized:
    rows = read_arrays(path)["rows"]
    return write_claims(f"{out}.parquet", CHOSEN.empty_table(), ((), rows) if end else (rows, ()))
