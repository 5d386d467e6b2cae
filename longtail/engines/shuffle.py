"""A shuffle through storage, in passes: each splits every group of files into at most `FAN_OUT` narrower groups."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack

import numpy as np
import pyarrow.parquet as pq

from longtail.storage import files

FAN_OUT = 64
BUNDLE_BYTES = 64 << 20


def spans(count: int) -> list[int]:
    """How many partitions share a group after each pass. A single partition needs no pass."""
    widths = [1]
    while widths[0] < count:
        widths.insert(0, widths[0] * FAN_OUT)
    return widths[1:]


def bundles(paths: Sequence[str]) -> Iterator[list[str]]:
    """Files packed into tasks by size."""
    bundle, size = [], 0
    for path, path_size in zip(paths, files.sizes(paths), strict=True):
        bundle.append(path)
        size += path_size
        if size >= BUNDLE_BYTES:
            yield bundle
            bundle, size = [], 0
    if bundle:
        yield bundle


def scatter(paths: list[str], span: int, out: str) -> dict[int, str]:
    writers: dict[int, pq.ParquetWriter] = {}
    with ExitStack() as stack:
        for table in files.stream_tables(paths):
            groups = table["partition"].to_numpy() // span
            order = np.argsort(groups, kind="stable")
            table = table.take(order)
            present, starts, counts = np.unique(groups[order], return_index=True, return_counts=True)
            for group, start, count in zip(present.tolist(), starts, counts, strict=True):
                if group not in writers:
                    writers[group] = stack.enter_context(files.parquet_writer(f"{out}-{group}.parquet", table.schema))
                writers[group].write_table(table.slice(start, count))
    return {group: f"{out}-{group}.parquet" for group in writers}
