"""A shuffle through storage, in passes: each splits every group of files into at most `FAN_OUT` narrower groups."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from longtail.storage import files

FAN_OUT = 64
BUNDLE_BYTES = 64 << 20
HELD_BYTES, PART_OVERHEAD_BYTES = 64 << 20, 4 << 10


def spans(count: int) -> list[int]:
    """How many partitions share a group after each pass. A single partition needs no pass."""
    widths = [1]
    while widths[0] < count:
        widths.insert(0, widths[0] * FAN_OUT)
    return widths[1:]


def bundles(paths: Sequence[str], sizes: Mapping[str, int] | None = None) -> Iterator[list[str]]:
    """Files packed into tasks by size."""
    bundle, size = [], 0
    sizes = sizes or sizes_of(paths)
    for path in paths:
        bundle.append(path)
        size += sizes[path]
        if size >= BUNDLE_BYTES:
            yield bundle
            bundle, size = [], 0
    if bundle:
        yield bundle


def sizes_of(paths: Sequence[str]) -> dict[str, int]:
    return dict(zip(paths, files.sizes(paths), strict=True))


def slices(paths: Sequence[str], span: int) -> Iterator[tuple[int, pa.Table]]:
    """The rows of each row group, split by their group of `span` partitions."""
    for table in files.stream_tables(paths):
        groups = table["partition"].to_numpy() // span
        order = np.argsort(groups, kind="stable")
        table = table.take(order)
        present, starts, counts = np.unique(groups[order], return_index=True, return_counts=True)
        yield from zip(present.tolist(), map(table.slice, starts, counts), strict=True)


def scatter(paths: list[str], span: int, out: str) -> dict[int, str]:
    return write_groups(slices(paths, span), out)


def write_groups(parts: Iterable[tuple[int, pa.Table]], out: str) -> dict[int, str]:
    """A file for each group. Small parts are joined first, since every row group costs time to write and to read."""
    writers: dict[int, pq.ParquetWriter] = {}
    with ExitStack() as stack:
        for held in _gathered(parts):
            for group, tables in held.items():
                table = pa.concat_tables(tables)
                if group not in writers:
                    writers[group] = stack.enter_context(files.parquet_writer(f"{out}-{group}.parquet", table.schema))
                writers[group].write_table(table)
    return {group: f"{out}-{group}.parquet" for group in writers}


def pack(tables: Sequence[pa.Table]) -> bytes:
    """For an engine's own shuffle. A pickled slice would carry its whole table along."""
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, tables[0].schema, options=pa.ipc.IpcWriteOptions(compression="lz4")) as writer:
        writer.write_table(pa.concat_tables(tables).combine_chunks())
    return sink.getvalue().to_pybytes()


def unpack(block: bytes) -> pa.Table:
    return pa.ipc.open_stream(block).read_all()


def _gathered(parts: Iterable[tuple[int, pa.Table]]) -> Iterator[dict[int, list[pa.Table]]]:
    held, size = defaultdict(list), 0
    for group, table in parts:
        held[group].append(table)
        if (size := size + table.nbytes + PART_OVERHEAD_BYTES) >= HELD_BYTES:
            yield held
            held, size = defaultdict(list), 0
    yield held
