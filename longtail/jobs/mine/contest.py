"""Gives each sentence to its best candidate pair, as `mining.matching` says, in tasks of bounded size."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from longtail.corpus.schemas import conform
from longtail.engines import Work
from longtail.jobs.mine.arrays import Sized
from longtail.jobs.mine.joins import partitions_for, regroup
from longtail.mining import matching
from longtail.storage import files

ENDS = ("small", "big")
ROWS = ("small_rows", "big_rows")  # a candidate's sentences: one row of a side, or a list


class Decided(NamedTuple):
    """Files with a row for each of some candidates."""

    winners: Sized
    rest: str  # the losers, and the claims that only kept sentences taken


def write_claims(path: str, candidates: pa.Table, taken: Sequence[ArrayLike] = ((), ())) -> Sized:
    """Candidates have ROWS, a `rank` and a unique `name` from 0 up. No one gets the `taken` rows of each side."""
    schema = pa.schema([*candidates.schema, ("sentence", pa.int64()), ("won", pa.bool_())])
    parts = []
    for end, column in enumerate(ROWS):
        owners, rows = candidates, candidates[column]
        if pa.types.is_list(rows.type):
            owners, rows = candidates.take(pc.list_parent_indices(rows)), pc.list_flatten(rows)
        kept = 2 * np.asarray(taken[end], np.int64) + end
        keepers = pa.table({"name": -1 - kept, "rank": np.full(len(kept), matching.TAKEN)})
        for table, sentences in ((owners, 2 * rows.to_numpy() + end), (keepers, kept)):
            parts.append(conform(table, schema, sentence=sentences, won=np.zeros(len(table), bool)))
    claims = pa.concat_tables(parts)
    return files.write_table(path, claims), len(claims)


def read_rest(path: str) -> tuple[pa.Table, list[np.ndarray]]:
    """The losers and the taken rows, as `write_claims` wants them."""
    table = files.read_table([path])
    kept = table["rank"].to_numpy() == matching.TAKEN
    rows, ends = np.divmod(-1 - table["name"].to_numpy()[kept], 2)
    return table.filter(~kept), [rows[ends == end] for end in range(2)]


def contest(work: Work, step: str, claims: list[Sized]) -> list[Decided]:
    """Each turn ends a good share of the candidates, until one task can hold the rest."""
    decided = []
    while (count := partitions_for(sum(size for _, size in claims))) > 1:
        compared = work.map(step, _compare, regroup(work, step, [path for path, _ in claims], "sentence", count))
        settled = work.map(step, _settle, regroup(work, step, compared, "name", count))
        decided += [ended for ended, _ in settled]
        claims = [left for _, left in settled]
    return decided + work.map(step, _decide_all, [[path for path, _ in claims]])


def _compare(paths: list[str], out: str) -> str:
    return files.write_table(f"{out}.parquet", matching.compare(files.read_table(paths).drop_columns("partition")))


def _settle(paths: list[str], out: str) -> tuple[Decided, Sized]:
    ended, left = matching.settle(files.read_table(paths).drop_columns("partition"))
    return _write_decided(ended, out), (files.write_table(f"{out}.parquet", left), len(left))


def _decide_all(paths: list[str], out: str) -> Decided:
    return _write_decided(matching.decide_all(files.read_table(paths)), out)


def _write_decided(table: pa.Table, out: str) -> Decided:
    won = table["won"].to_numpy() & (table["rank"].to_numpy() != matching.TAKEN)
    table = table.drop_columns(["sentence", "won"])
    winners = files.write_table(f"{out}-winners.parquet", table.filter(won)), int(won.sum())
    return Decided(winners, files.write_table(f"{out}-rest.parquet", table.filter(~won)))
