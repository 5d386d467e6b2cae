"""Lists and tables as people and spreadsheets save them. Every reader of a user's file starts here."""

import csv
import gzip
import io
import json
import lzma
import re
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, TextIO

from longtail.errors import UsageError
from longtail.settings.base import Location
from longtail.storage import files

Row = dict[str, Any]
HEADER_SEARCH_LINES = 20


def read_lines(path: Location) -> Iterator[str]:
    """Each line without its ending, empty ones included. `-` is standard input.

    Lines are counted as `wc -l` and `paste` count them, so a carriage return ends one only in a file with no line feed.
    """
    with _open_text(path, newline="\n") as file:
        for number, line in enumerate(file):
            if number or line.endswith("\n"):
                yield line.rstrip("\r\n")
            else:
                yield from line.removesuffix("\r").split("\r")


def read_rows(path: Location, required: Sequence[str]) -> Iterator[Row]:
    """The rows of a CSV, TSV, JSONL or Parquet file that has the `required` columns.

    Those columns come back under the names given, whatever their letter case in the file. Empty rows are
    skipped, as are title rows above the header.
    """
    name = plain_name(path)
    if name.endswith(".parquet"):
        rows = _parquet_rows(path)
    elif name.endswith((".jsonl", ".ndjson")):
        rows = _json_rows(path)
    else:
        rows = _delimited_rows(path, required)
    wanted = {column.lower(): column for column in required}
    columns, names = None, []
    for number, row in enumerate(rows, 1):
        if (found := list(row)) != columns:  # once, unless the rows differ
            columns, names = found, [wanted.get(column.strip().lower(), column.strip()) for column in found]
            if missing := [column for column in required if column not in names]:
                raise UsageError(f"Row {number} of {path} has no {missing[0]!r}: add that column.")
        yield row if names == columns else dict(zip(names, row.values(), strict=True))


def plain_name(path: Location) -> str:
    """In lower case, and without the ending of its compression."""
    return re.sub(r"\.(gz|xz|bz2|zst|lz4|lzma|zip)$", "", str(path).lower())


@contextmanager
def _open_text(path: Location, newline: str = "") -> Iterator[TextIO]:
    try:
        if path == "-":
            yield io.TextIOWrapper(sys.stdin.buffer, encoding="utf-8-sig", newline=newline)
            return
        path = files.locate(path)
        with files.filesystem(path).open(
            path, "rt", compression="infer", encoding="utf-8-sig", newline=newline
        ) as file:
            yield file
    except UnicodeDecodeError as error:
        name, near = "Standard input" if path == "-" else path, error.object[max(error.start - 20, 0) : error.end]
        raise UsageError(f"{name} is not UTF-8 text (at {near!r}): save it as UTF-8.") from None
    except (EOFError, gzip.BadGzipFile, zlib.error, lzma.LZMAError) as error:
        raise UsageError(f"{path} is cut off or not packed as its name says ({error}): fetch it again.") from None
    except (FileNotFoundError, IsADirectoryError):
        raise UsageError(f"There is no file at {path}: check the path.") from None


def _parquet_rows(path: Location) -> Iterator[Row]:
    try:
        for table in files.stream_tables([files.locate(path)]):
            yield from table.to_pylist()
    except (FileNotFoundError, ValueError) as error:
        raise UsageError(f"Cannot read {path} as Parquet ({error}): check the file.") from None


def _json_rows(path: Location) -> Iterator[Row]:
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            try:
                row = json.loads(line)
            except (ValueError, RecursionError):
                row = None
            if not isinstance(row, dict):
                raise UsageError(f"Line {number} of {path} is not a JSON object: write one object a line.")
            yield row


def _delimited_rows(path: Location, required: Sequence[str]) -> Iterator[Row]:
    csv.field_size_limit(2**30)
    with _open_text(path) as file:
        head = list(islice(file, HEADER_SEARCH_LINES))
        position, delimiter, header = _find_header(path, head, required)
        reader = csv.reader(chain(head[position + 1 :], file), delimiter=delimiter, strict=True)
        try:
            for cells in reader:
                if len(cells) != len(header):
                    if "".join(cells[len(header) :]).strip():
                        raise csv.Error("more cells than the header has")
                    cells += [""] * (len(header) - len(cells))
                if delimiter == "\t" and any(_swallows_rows(cell, len(header)) for cell in cells):
                    raise csv.Error("a quotation mark makes several rows one cell")
                is_header = cells[0].lstrip("\ufeff") == header[0] and cells[1:] == header[1:] and len(header) > 1
                if "".join(cells).strip() and not is_header:  # files that were joined repeat it
                    row = dict(zip(header, cells, strict=False))
                    row.pop("", None)
                    yield row
        except csv.Error as error:
            line = position + 1 + reader.line_num
            raise UsageError(f"Line {line} of {path} is malformed ({error}): quote the cell that causes it.") from None


def _swallows_rows(cell: str, columns: int) -> bool:
    return "\n" in cell and cell.count("\t") >= columns - 1


def _find_header(path: Location, head: list[str], required: Sequence[str]) -> tuple[int, str, list[str]]:
    for position, line in enumerate(head):
        for delimiter in "\t,;|" if plain_name(path).endswith(".tsv") else ",\t;|":
            header = [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]
            names = [name.lower() for name in header if name]
            if set(names) >= {column.lower() for column in required}:
                if len(set(names)) < len(names):
                    raise UsageError(f"The header of {path} names a column twice: rename one.")
                return position, delimiter, header
    raise UsageError(f"{path} has no header row naming {', '.join(required)}: add one.")
