"""A batch's pages in shards that fit one task's memory, and the messages that shards exchange."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from longtail.engines import Work
from longtail.filters.dedup.clusters import PUBLISHED
from longtail.filters.dedup.groups import address_of
from longtail.storage import files

FEWEST_ROWS, MOST_ROWS = 5_000, 50_000
ENOUGH_SHARDS = 64

SIGNED = ("id", "language", "text_hash", "signature")

Inbox = list[str]


@dataclass(frozen=True)
class Shard:
    number: int
    paths: list[str]  # screened files, or index files of published pages
    is_published: bool = False
    only: str | None = None  # a file of addresses, when the other pages are settled
    rows: int | None = None

    def load(self, *columns: str) -> pa.Table:
        """The pages that are in play, with `address`, `rank` and `columns`."""
        table = files.read_table(self.paths, [*columns, *([] if self.is_published else ["rank", "reason"])])
        addresses = address_of(self.number, np.arange(len(table)))
        table = table.append_column("address", [addresses])
        if self.is_published:
            return table.append_column("rank", [np.full(len(table), PUBLISHED)])
        if self.only:
            return table.filter(np.isin(addresses, files.read_table([self.only])["address"].to_numpy()))
        return table.filter(table["reason"].is_null())


def group_files(rows: dict[str, int]) -> list[list[str]]:
    """Files in order, grouped into shards by their number of rows."""
    target = min(max(sum(rows.values()) // ENOUGH_SHARDS, FEWEST_ROWS), MOST_ROWS)
    groups: list[list[str]] = []
    size = target
    for path, count in rows.items():
        if size + count > target or not groups:
            groups.append([])
            size = 0
        groups[-1].append(path)
        size += count
    return groups


def send(out: str, messages: pa.Table) -> str | None:
    return files.write_table(f"{out}.parquet", messages) if len(messages) else None


def receive(inbox: Inbox | str | None) -> pa.Table | None:
    return files.read_table([inbox] if isinstance(inbox, str) else inbox) if inbox else None


def deliver(work: Work, step: str, sent: Sequence[str | None], receivers: int) -> list[Inbox]:
    return work.shuffle(f"{step}-shuffle", [path for path in sent if path], receivers)


def exchange(
    work: Work, step: str, task: Callable[..., str | None], items: Sequence[Any], receivers: int
) -> list[Inbox]:
    """Run a task that sends messages, and return each receiver's inbox."""
    return deliver(work, step, work.map(step, task, items), receivers)
