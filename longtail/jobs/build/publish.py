"""Moves the text, once, into the dataset's files. Their number follows the amount of output."""

from collections import Counter
from collections.abc import Sequence

import pyarrow.compute as pc

from longtail.corpus.manifest import Counts
from longtail.corpus.schemas import DOCUMENTS, REMOVED
from longtail.engines import Work
from longtail.jobs.build.dedup import Verdicts
from longtail.jobs.build.index import INDEX, index_path
from longtail.jobs.build.quotas import Room, apply_quotas
from longtail.jobs.build.resolve import Layout, Part, resolve
from longtail.jobs.build.shards import Inbox, Shard
from longtail.jobs.reading import Output
from longtail.jobs.report import store_surveys
from longtail.reporting import survey
from longtail.reporting.measure import measure_documents
from longtail.settings.build import ScreenSettings
from longtail.storage import files

FILE_TEXT_BYTES = 64 << 20
FILE_REMOVED_ROWS = 1_000_000
ROW_GROUP_ROWS = 2_000


def publish(
    work: Work,
    folder: str,
    batch: int,
    scans: dict[str, Output],
    shards: Sequence[Shard],
    verdicts: Sequence[Verdicts],
    settings: ScreenSettings,
    room: Room | None,
) -> tuple[list[str], Counts]:
    """The names of the batch's files, and its outcomes. `scans` holds each screened file's scan."""
    parts = []
    for shard, verdict in zip(shards, verdicts, strict=True):
        row = 0
        for screened in shard.paths:
            inboxes = verdict.duplicates, verdict.tallies, verdict.repeats
            parts.append(Part(scans[screened].path, screened, shard.number, row, *inboxes))
            row += scans[screened].rows
    parts = apply_quotas(work, parts, room) if room else parts
    documents = _lay_out(sum((Counter(verdict.language_bytes) for verdict in verdicts), Counter()))
    layout = Layout(documents, removed=sum(scan.rows for scan in scans.values()) // FILE_REMOVED_ROWS + 1)
    resolved = work.map("resolve", resolve, parts, layout, settings)
    partitions = max((first + spread for first, spread in documents.values()), default=0)
    kept = work.shuffle("kept-shuffle", [part.kept for part in resolved], partitions)
    removed = work.shuffle("removed-shuffle", [part.removed for part in resolved], layout.removed)
    written = work.map("publish", _write_documents, [item for item in enumerate(kept) if item[1]], folder, batch)
    store_surveys(work, folder, batch, [part.survey for part in resolved] + [path for _, path in written])
    names = [group for group, _ in written]
    names += work.map("publish", _write_removed, list(enumerate(removed)), folder, batch)
    return sorted(name for group in names for name in group), sum((part.counts for part in resolved), Counts())


def _lay_out(language_bytes: Counter[str]) -> dict[str, tuple[int, int]]:
    """A big language spreads over several partitions, and small ones share one."""
    layout, partition, filled = {}, 0, 0
    for language, size in sorted(language_bytes.items(), key=lambda item: (item[1], item[0])):
        if filled and filled + size > FILE_TEXT_BYTES:
            partition, filled = partition + 1, 0
        spread = -(-size // FILE_TEXT_BYTES)
        layout[language] = partition, spread
        partition, filled = partition + spread - 1, filled + size
    return layout


def _write_documents(item: tuple[int, Inbox], folder: str, batch: int, out: str) -> tuple[list[str], str]:
    """The names of a partition's files, and the path of its survey."""
    partition, paths = item
    rows = files.read_table(paths)
    order = pc.sort_indices(rows, [("language", "ascending"), ("id", "ascending")])
    names, surveyed = [], survey.Survey()
    for run in pc.value_counts(rows["language"].take(order)).to_pylist():
        documents, order = rows.take(order[: run["counts"]]), order[run["counts"] :]
        names.append(f"documents/{run['values']}/{_file_name(batch, partition)}")
        files.write_table(index_path(folder, names[-1]), documents.select(INDEX.names))
        files.write_table(f"{folder}/{names[-1]}", documents.select(DOCUMENTS.names).cast(DOCUMENTS), ROW_GROUP_ROWS)
        surveyed.add(measure_documents(documents))
    return names, survey.save(f"{out}-survey.json", surveyed)


def _write_removed(item: tuple[int, Inbox], folder: str, batch: int, out: str) -> list[str]:
    partition, paths = item
    rows = files.read_table(paths, REMOVED.names) if paths else REMOVED.empty_table()
    name = f"removed/{_file_name(batch, partition)}"
    files.write_table(f"{folder}/{name}", rows.sort_by([("source", "ascending"), ("offset", "ascending")]))
    return [name]


def _file_name(batch: int, partition: int) -> str:
    return f"batch{batch:04d}-{partition:05d}.parquet"
