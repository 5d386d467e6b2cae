"""Single records of an archive, fetched by range."""

import io
from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from longtail.corpus.readers.base import Piece, Reading
from longtail.corpus.readers.compression import codec_of
from longtail.corpus.readers.records import Record
from longtail.corpus.readers.warc import read_warc
from longtail.storage import files

RECORDS = pa.schema([("source", pa.string()), ("offset", pa.int64()), ("length", pa.int64())])
# Requests are scarcer than bytes, so one request also takes the unwanted bytes between records that lie close.
MOST_GAP_BYTES, MOST_RANGE_BYTES = 32 << 10, 16 << 20

Span = tuple[int, int]  # start and stop


def read_selected(piece: Piece, reading: Reading) -> Iterator[Record]:
    for offset, content in fetch(piece.path, listed_spans(str(piece.records), piece.source)):
        file, noted = io.BytesIO(content), Reading()
        for record in read_warc(file, codec_of(file), piece, noted):
            record.offset += offset
            yield record
        if noted.damage or not content:
            reading.note(f"no whole record lies at offset {offset}, where the index has one")


def listed_spans(records: str, source: str) -> list[Span]:
    """One archive's records, from a file of `RECORDS` that is sorted by source and offset."""
    with files.open_parquet(records) as file:
        bounds = [file.metadata.row_group(group).column(0).statistics for group in range(file.num_row_groups)]
        rows = file.read_row_groups([group for group, names in enumerate(bounds) if names.min <= source <= names.max])
    rows = rows.filter(pc.equal(rows["source"], source))
    return [(row["offset"], row["offset"] + row["length"]) for row in rows.to_pylist()]


def fetch(path: str, spans: Sequence[Span]) -> Iterator[tuple[int, bytes]]:
    """Each span's start and bytes."""
    with files.open_ranges(path) as file:
        for group in merge(spans):
            first = file.seek(group[0][0])
            content = file.read(max(stop for _, stop in group) - first)
            yield from ((start, content[start - first : stop - first]) for start, stop in group)


def merge(spans: Sequence[Span]) -> list[list[Span]]:
    """Sorted spans, grouped into requests."""
    groups: list[list[Span]] = []
    for start, stop in spans:
        if not groups or start - groups[-1][-1][1] > MOST_GAP_BYTES or stop - groups[-1][0][0] > MOST_RANGE_BYTES:
            groups.append([])
        groups[-1].append((start, stop))
    return groups
