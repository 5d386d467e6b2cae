"""JSONL and Parquet files with a `text` column, and perhaps `url` and `date`."""

import codecs
import io
import json
from collections.abc import Iterator
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from longtail.corpus.extraction.limits import MAX_PAGE_BYTES
from longtail.corpus.pages import Page
from longtail.corpus.readers.base import Piece, Reading, parse_date
from longtail.corpus.readers.compression import BLOCK, Unpacked

COLUMNS = ("text", "url", "date", "metadata")
NO_TEXT = "it has no `text` column of strings; rename the column that holds the text"
CORRUPT = (pa.ArrowInvalid, pa.ArrowNotImplementedError, UnicodeDecodeError, OSError)
MAX_LINE_BYTES = 6 * MAX_PAGE_BYTES + BLOCK  # JSON may spell a byte as \u00XX


def read_jsonl(content: Unpacked, piece: Piece, reading: Reading) -> Iterator[Page]:
    lines = io.BufferedReader(content, BLOCK)
    rows = objects = texts = offset = 0
    for number, line in enumerate(iter(lambda: lines.readline(MAX_LINE_BYTES), b"")):
        start, offset = offset, offset + len(line)
        too_large = len(rest := line) == MAX_LINE_BYTES
        while len(rest) == MAX_LINE_BYTES and not rest.endswith(b"\n"):
            offset += len(rest := lines.readline(MAX_LINE_BYTES))
        if number == 0 and line.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            reading.refuse("it is UTF-16 text; save it as UTF-8")
            return
        if not piece.holds(number) or not line.removeprefix(codecs.BOM_UTF8).strip():
            continue
        row = None if too_large else _parse_object(line)
        rows, objects, texts = rows + (not too_large), objects + (row is not None), texts + ("text" in (row or ()))
        if row is not None and "text" in row and isinstance(row["text"], str | None):
            yield _to_page(row, start, reading)
            continue
        if not too_large:
            reading.note(f"line {number + 1} is not a UTF-8 JSON object with a `text` string")
        yield Page(None, None, start, line, is_html=False, removal="too_large" if too_large else "damaged_record")
    if rows and not texts and not content.damage:
        reading.refuse(NO_TEXT if objects else "it is not JSONL; write one JSON object a line")
    reading.note(content.damage)


def read_parquet(file: BinaryIO, piece: Piece, reading: Reading) -> Iterator[Page]:
    try:
        table = pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
    except CORRUPT as error:
        _raise_if_transient(error)
        reading.note("the Parquet footer is missing or corrupt")
        return
    columns = [name for name in table.schema_arrow.names if name.strip().lower() in COLUMNS]
    if "text" not in (name.strip().lower() for name in columns):
        reading.refuse(NO_TEXT)
        return
    by_group = table.num_row_groups >= piece.stripes
    first = 0
    for group in range(table.num_row_groups):
        number, first = first, first + table.metadata.row_group(group).num_rows
        if by_group and group % piece.stripes != piece.stripe:
            continue
        try:
            for batch in table.iter_batches(256, [group], columns):
                wanted = [row for row in range(len(batch)) if by_group or piece.holds(number + row)]
                for row, values in zip(
                    wanted, _plain(batch).take(pa.array(wanted, pa.int64())).to_pylist(), strict=True
                ):
                    values = _lower_keys(values)
                    if not isinstance(values["text"], str | bytes | None):
                        reading.refuse(NO_TEXT)
                        return
                    yield _to_page(values, number + row, reading)
                number += len(batch)
        except CORRUPT as error:
            _raise_if_transient(error)
            reading.note(f"row group {group} is corrupt")


def _raise_if_transient(error: Exception) -> None:
    """Arrow reports a corrupt file as a bare OSError. Any other is of the disk or network, and worth a retry."""
    if isinstance(error, OSError) and (type(error) is not OSError or error.errno):
        raise error


def _plain(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Strings for times and views, since Python cannot hold every time and Arrow cannot `take` from a view."""
    kinds = (pa.types.is_timestamp, pa.types.is_date, pa.types.is_string_view, pa.types.is_binary_view)
    fields = [
        field.with_type(pa.large_string()) if any(test(field.type) for test in kinds) else field
        for field in batch.schema
    ]
    return batch.cast(pa.schema(fields))


def _parse_object(line: bytes) -> dict[str, Any] | None:
    try:
        row = json.loads(line.decode("utf-8-sig"), strict=False)
    except (ValueError, RecursionError):
        return None
    return _lower_keys(row) if isinstance(row, dict) else None


def _lower_keys(row: dict[str, Any]) -> dict[str, Any]:
    return {name.strip().lower(): value for name, value in row.items()}


def _to_page(row: dict[str, Any], offset: int, reading: Reading) -> Page:
    if isinstance(row.get("metadata"), dict):  # where datatrove and Dolma keep the URL
        row = row["metadata"] | row
    text, url = row["text"] or b"", row.get("url")
    payload = text if isinstance(text, bytes) else text.encode(errors="ignore")
    url = url.strip().encode(errors="ignore").decode() if isinstance(url, str) else None
    if not (date := parse_date(row.get("date"))) and row.get("date") and not reading.remark:
        reading.remark = f"dates such as the one at offset {offset} are left empty, since they are not like 2026-01-31"
    return Page(url or None, date, offset, payload, is_html=False)
