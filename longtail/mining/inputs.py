"""Reads users' sentences and sentence pairs."""

import glob
import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

from longtail.errors import UsageError
from longtail.mining.sentences import split_sentences
from longtail.settings.base import Location
from longtail.storage import files
from longtail.storage.tsv import Lines, Tsv
from longtail.storage.userfiles import Row, plain_name, read_lines, read_rows

Item = TypeVar("Item")
Sentence = tuple[str, str, str | None]  # id, text, URL
TABLES = (".parquet", ".jsonl", ".ndjson", ".csv")
RECORD = ".mined.json"  # of the run that writes a folder of pairs; hidden, so that readers pass over it
_HEADERS = (("id", "text"), ("id", "sentence"), ("source", "target"), ("source_id", "target_id"))
_SCORE, _ID = re.compile(r"[-+.,\d\s]*"), re.compile(r"[!-~]*\d")


def as_text(cell: object) -> str:
    """A null is empty. Lone surrogates are left out: JSON can hold half of an emoji."""
    return "" if cell is None else str(cell).encode(errors="ignore").decode()


def growing_batches(items: Iterator[Item], smallest: int, largest: int) -> Iterator[list[Item]]:
    """They grow with the input: a short file still uses every core, and a long one fills a GPU's batches."""
    done = 0
    while batch := list(islice(items, min(max(done // 16, smallest), largest))):
        yield batch
        done += len(batch)


def read_sentences(path: str) -> Iterator[Sentence]:
    """A text file's lines, numbered from 1, a `.tsv` of `id<TAB>sentence`, or the `text` of a table's rows."""
    if plain_name(path).endswith(TABLES):
        return sentences_of_rows(path, enumerate(read_rows(path, ["text"]), 1))
    return sentences_of_lines(path, None)


def sentences_of_rows(path: str, rows: Iterable[tuple[int, Row]]) -> Iterator[Sentence]:
    for number, row in rows:
        row = {column.lower(): value for column, value in row.items()}
        if not isinstance(text := row["text"] or "", str):
            raise UsageError(f"The text in row {number} of {path} is no string: convert that column.")
        text = as_text(text)
        key, url = str(number if row.get("id") is None else row["id"]), row.get("url")
        if "url" in row or "\n" in text.strip():  # a page, not a sentence
            yield from ((f"{key}:{n}", part, url and str(url)) for n, part in enumerate(split_sentences(text), 1))
        else:
            yield key, text.strip(), None


def sentences_of_lines(path: str, lines: Lines | None) -> Iterator[Sentence]:
    """Of some lines of a text or `.tsv` file, or of all."""
    if not plain_name(path).endswith(".tsv"):
        yield from ((str(number), line.strip(), None) for number, line in lines or enumerate(read_lines(path), 1))
        return
    key, text = next(read_two_columns(path, "id<TAB>sentence"), ("", ""))
    if key.count(" ") > 2 or (" " in key and _ID.fullmatch(text)):
        raise UsageError(f"{path} starts with a sentence, not an id: write each line as id<TAB>sentence.")
    yield from ((key, text, None) for key, text in read_two_columns(path, "id<TAB>sentence", lines))


def read_pairs(path: Location, limit: int | None = None) -> list[tuple[str, str]]:
    """Lines of `source<TAB>target`, or mined pairs: a Parquet file or a folder of them."""
    return list(islice(((source, target) for source, target in stream_pairs(path) if source and target), limit))


def stream_pairs(path: Location, columns: tuple[str, str] = ("source", "target")) -> Iterator[tuple[str, str]]:
    if tables := find_pair_tables(path):
        for table in tables:
            rows = read_rows(table, columns, others=())
            yield from ((as_text(row[columns[0]]), as_text(row[columns[1]])) for row in rows)
    else:
        yield from read_two_columns(path, "<TAB>".join(columns))


def find_pair_tables(path: Location) -> list[str]:
    """The Parquet files of one language pair, given one, their folder or the folder given to `mine`."""
    path = files.locate(path)
    if path.lower().endswith(".parquet"):
        return [path]
    if not files.filesystem(path).isdir(path):
        return []
    found = list(files.find(f"{path}/pairs" if files.exists(f"{path}/pairs") else path, ".parquet"))
    folders = sorted({name.rpartition("/")[0] for name in found})
    if not folders:
        raise UsageError(f"{path} holds no pairs: see what `mine` said.")
    if len(folders) > 1:
        raise UsageError(f"{path} holds several folders of pairs: give one, such as {folders[0]}.")
    return found


def is_empty_run(path: Location) -> bool:
    """Whether this is the folder of one run of `mine` that ended without any pairs."""
    path = files.locate(path)
    if not (store := files.filesystem(path)).isdir(path):
        return False
    records = [name for below in ("", "pairs/*/") for name in store.glob(f"{glob.escape(path)}/{below}{RECORD}")]
    summary = json.loads(store.cat_file(records[0]))["summary"] if len(records) == 1 else None
    return summary is not None and not summary["pairs"]


def read_two_columns(path: Location, layout: str, only: Lines | None = None) -> Iterator[tuple[str, str]]:
    """The two columns that a header names, or the first two if only scores follow. `only` is a part of the file."""

    def named_in(cells: list[str]) -> list[int]:
        names = [cell.lower() for cell in cells]
        pair = next((pair for pair in (layout.split("<TAB>"), *_HEADERS) if set(pair) <= set(names)), ())
        return [names.index(name) for name in pair]

    tsv = Tsv(path, lambda _, cells: bool(named_in(cells)))
    top = tsv.header or next(iter(tsv.first_rows), [])
    if not tsv.header and not all(map(_SCORE.fullmatch, top[2:])):
        raise UsageError(f"{path} has more than two columns: add a header line that names {layout}.")
    first, second = named_in(tsv.header) or [0, 1]
    for number, cells in tsv.rows(max(len(top), 2), only):
        if len(cells) <= max(first, second):
            raise UsageError(f"Line {number} of {path} has no tab where one is due: write each line as {layout}.")
        yield cells[first].strip(), cells[second].strip()
