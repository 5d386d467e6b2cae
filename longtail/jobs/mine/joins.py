"""Joins by shuffle: each task holds one partition, and each table is read once, however many tasks need its rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from longtail.engines import Work
from longtail.storage import files

HELD_KEYS = 1_000_000
ANSWERED_AT_ONCE = 8192  # a row may carry a vector


class Shelf(Protocol):
    def read(self) -> tuple[np.ndarray, pa.Table]:
        """Distinct keys, and a row for each."""


@dataclass(frozen=True)
class Index:
    """A table on shelves that a task can hold. A key is on shelf `key % len(shelves)`, unless they hold ranges."""

    shelves: Sequence[Shelf]
    lowest_keys: list[int] | None = None


def partitions_for(keys: int) -> int:
    return max(-(-keys // HELD_KEYS), 1)


def regroup(
    work: Work, step: str, paths: Sequence[str], key: str, count: int, others: Sequence[str] | None = None
) -> list[list[str]]:
    """The files of `count` partitions, by `key % count`, with the `others` columns or all.

    A row with a list of keys is repeated for each of them.
    """
    return _shuffle(work, step, work.map(step, _route, paths, key, count, others), count)


def index_tables(work: Work, step: str, paths: Sequence[str], key: str, count: int, others: Sequence[str]) -> Index:
    return Index([_Tables(part, key) for part in regroup(work, step, paths, key, count, others)])


def look_up(work: Work, step: str, askers: Sequence[list[str]], column: str, index: Index) -> list[list[str]]:
    """For each asker, files that hold the index's rows for the keys in `column` of the asker's files."""
    if not askers:
        return []
    asked = work.map(step, _ask, list(enumerate(askers)), column, len(index.shelves), index.lowest_keys)
    items = list(zip(_shuffle(work, step, asked, len(index.shelves)), index.shelves, strict=True))
    return _shuffle(work, step, work.map(step, _answer, items), len(askers))


def answers(paths: list[str], keys: np.ndarray) -> pa.Table:
    """From one asker's files, a row for each key. Where the index lacks the key, all is null, `asked` too."""
    table = files.read_table(paths)
    return table.take(pc.index_in(pa.array(keys, pa.int64()), table["asked"].combine_chunks()))


def fold(tables: Iterable[pa.Table], shrink: Callable[[pa.Table], pa.Table]) -> pa.Table:
    """`shrink` of all the tables joined. It is applied along the way too, since one key may recur endlessly."""
    held, count, limit = [], 0, HELD_KEYS // 4
    for table in tables:
        held.append(table)
        if (count := count + len(table)) > limit:
            held = [shrink(pa.concat_tables(held))]
            count, limit = len(held[0]), max(limit, 2 * len(held[0]))
    return shrink(pa.concat_tables(held))


def first_of_each(table: pa.Table, key: str, count: int = 1) -> pa.Table:
    """The first `count` rows with each key, by rising key."""
    order = np.argsort(keys := table[key].to_numpy(), kind="stable")
    return table.take(order[np.arange(len(keys)) - np.searchsorted(keys[order], keys[order]) < count])


def write_tables(path: str, tables: Iterator[pa.Table]) -> str:
    first = next(tables)
    with files.parquet_writer(path, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)
    return path


@dataclass(frozen=True)
class _Tables:
    paths: list[str]
    key: str

    def read(self) -> tuple[np.ndarray, pa.Table]:
        table = fold(files.stream_tables(self.paths), lambda table: first_of_each(table, self.key))
        return table[self.key].to_numpy(), table.drop_columns("partition")


def _shuffle(work: Work, step: str, paths: list[str], count: int) -> list[list[str]]:
    """A partition without rows gets an empty file, which tells its reader the columns."""
    partitions, empty = work.shuffle(step, paths, count), f"{paths[0]}.empty"
    if not all(partitions):
        with files.open_parquet(paths[0]) as file:
            files.write_table(empty, file.schema_arrow.empty_table())
    return [partition or [empty] for partition in partitions]


def _route(path: str, key: str, count: int, others: Sequence[str] | None, out: str) -> str:
    def routed(table: pa.Table) -> pa.Table:
        if pa.types.is_list((keys := table[key]).type):
            table = table.set_column(0, key, pa.nulls(len(table))).take(pc.list_parent_indices(keys))
            table = table.set_column(0, key, pc.list_flatten(keys))
        return table.append_column("partition", pa.array(table[key].to_numpy() % count))

    columns = None if others is None else [key, *others]
    return write_tables(f"{out}.parquet", map(routed, files.stream_tables([path], columns)))


def _ask(asker: tuple[int, list[str]], column: str, count: int, lowest_keys: list[int] | None, out: str) -> str:
    def asked(table: pa.Table) -> pa.Table:
        keys = pc.unique(pc.list_flatten(table[0]) if pa.types.is_list(table[0].type) else table[0]).to_numpy()
        shelves = np.searchsorted(lowest_keys[1:], keys, "right") if lowest_keys else keys % count
        return pa.table({"key": keys, "asker": np.full(len(keys), asker[0]), "partition": shelves})

    return write_tables(f"{out}.parquet", map(asked, files.stream_tables(asker[1], [column])))


def _answer(item: tuple[list[str], Shelf], out: str) -> str:
    keys, rows = item[1].read()

    def answered() -> Iterator[pa.Table]:
        for asked in files.stream_tables(item[0]):
            places = pc.index_in(asked["key"], pa.array(keys))
            asked, places = asked.filter(places.is_valid()), places.drop_null()
            for start in range(0, len(asked) or 1, ANSWERED_AT_ONCE):
                part, found = asked.slice(start, ANSWERED_AT_ONCE), rows.take(places.slice(start, ANSWERED_AT_ONCE))
                yield found.append_column("asked", part["key"]).append_column("partition", part["asker"])

    return write_tables(f"{out}.parquet", answered())
