"""Writes rows of pairs in the format that a file's ending names."""

import gzip
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain, islice
from typing import BinaryIO, cast
from xml.sax.saxutils import escape, quoteattr

import pyarrow as pa
from pydantic_core import to_json

from longtail import __version__
from longtail.errors import UsageError
from longtail.filters.language.equivalents import language_tag
from longtail.mining.bitext.reading import SIDES
from longtail.mining.inputs import as_text
from longtail.storage import files
from longtail.storage.userfiles import Row

TABLES = (".tsv", ".jsonl", ".parquet")
TEXTS_ONLY = pa.schema(dict.fromkeys(SIDES, pa.string()))
BATCH_ROWS = 20_000

_BREAKS = re.compile("[\t-\r\x1c-\x1e\x85\u2028\u2029]+")  # whatever some reader takes for a line's or a cell's end
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def split_ending(path: str) -> tuple[str, str, str]:
    """The stem, the format's ending, which Moses text has not, and `.gz` if it is there."""
    stem, zipped = (path[:-3], path[-3:]) if path.lower().endswith(".gz") else (path, "")
    ending = next((ending for ending in (*TABLES, ".tmx") if stem.lower().endswith(ending)), "")
    if stem.lower().endswith((".csv", ".json", ".xlsx", ".xz", ".zst", ".bz2")) or (zipped and ending == ".parquet"):
        raise UsageError(f"Cannot write {path}: end its name in .tsv, .jsonl or .tmx, also with .gz, or in .parquet.")
    return stem[: len(stem) - len(ending)], stem[len(stem) - len(ending) :], zipped


def write_table(path: str, rows: Iterable[Row], schema: pa.Schema, header: bool = True) -> int:
    """As TSV, JSONL or Parquet. Only the schema's columns are written. Returns the number of rows."""
    ending, count, rows = split_ending(path)[1].lower(), 0, iter(rows)
    if ending == ".parquet":
        with files.parquet_writer(path, schema) as writer:
            while batch := list(islice(rows, BATCH_ROWS)):
                writer.write_table(pa.Table.from_pylist([_fitted(row, schema) for row in batch], schema))
                count += len(batch)
        return count
    names = schema.names
    with _put(path) as file:
        if header and ending == ".tsv":
            file.write(_tsv_line(names))
        for count, row in enumerate(rows, 1):  # noqa: B007
            cells = {name: row.get(name) for name in names}
            file.write(_tsv_line(cells.values()) if ending == ".tsv" else _json(cells) + b"\n")
    return count


def write_tsv(path: str, rows: Iterable[Iterable[object]]) -> int:
    """Without a header or quoting. Returns the number of rows."""
    count = 0
    with _put(path) as file:
        for count, cells in enumerate(rows, 1):  # noqa: B007
            file.write(_tsv_line(cells))
    return count


def write_moses(path: str, rows: Iterable[Row], labels: Sequence[str]) -> int:
    (stem, _, zipped), count = split_ending(path), 0
    with ExitStack() as stack:
        opened = [stack.enter_context(_put(f"{stem}.{label}{zipped}")) for label in labels]
        for count, row in enumerate(rows, 1):  # noqa: B007
            for file, side in zip(opened, SIDES, strict=True):
                file.write(_tsv_line([row[side]]))
    return count


def write_tmx(path: str, rows: Iterable[Row], labels: Sequence[str], properties: Sequence[str]) -> int:
    """TMX 1.4, with languages as BCP 47 tags."""
    count, languages = 0, [quoteattr(language_tag(label)) for label in labels]
    variants = list(zip(languages, SIDES, strict=True))
    with _put(path) as file:
        file.write(
            '<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n'
            f'<header creationtool="Longtail" creationtoolversion="{__version__}" segtype="sentence" o-tmf="Parquet"'
            f' adminlang="en" srclang={languages[0]} datatype="plaintext"/>\n<body>\n'.encode()
        )
        for count, row in enumerate(rows, 1):  # noqa: B007
            named = [name for name in properties if row.get(name) is not None]
            unit = [f"<prop type={quoteattr(f'x-{name}')}>{_xml(row[name])}</prop>" for name in named]
            unit += [f"<tuv xml:lang={language}><seg>{_xml(row[side])}</seg></tuv>" for language, side in variants]
            file.write(f"<tu>{''.join(unit)}</tu>\n".encode())
        file.write(b"</body>\n</tmx>\n")
    return count


def infer_schema(rows: Iterable[Row], declared: pa.Schema | None) -> pa.Schema:
    """Of all the rows. A column whose values have no one type becomes text."""
    kinds: dict[str, pa.DataType] = {}
    rows = iter(rows)
    while batch := list(islice(rows, BATCH_ROWS)):
        for name in dict.fromkeys(chain.from_iterable(batch)):
            try:
                found = declared.field(name).type if declared and name in declared.names else None
                found = found or pa.array([row.get(name) for row in batch]).type
                kinds[name] = _common_type(kinds.get(name, pa.null()), found)
            except (pa.ArrowException, OverflowError, UnicodeError):
                kinds[name] = pa.string()
        if declared:
            break
    return pa.schema(kinds) if kinds else declared or TEXTS_ONLY


def _common_type(*kinds: pa.DataType) -> pa.DataType:
    return pa.unify_schemas([pa.schema([("column", kind)]) for kind in kinds], promote_options="permissive").types[0]


@contextmanager
def _put(path: str) -> Iterator[BinaryIO]:
    with files.put(path) as file:
        if not path.lower().endswith(".gz"):
            yield file
            return
        with gzip.GzipFile("", "wb", 6, file, mtime=0) as zipped:
            yield cast(BinaryIO, zipped)


def _fitted(row: Row, schema: pa.Schema) -> Row:
    return {
        field.name: _text(value) if field.type == pa.string() else value
        for field in schema
        if (value := row.get(field.name)) is not None
    }


def _text(value: object) -> str:
    return _json(value).decode() if isinstance(value, list | dict) else as_text(value)


def _json(value: object) -> bytes:
    if isinstance(value, dict):
        value = {name: _text(cell) if isinstance(cell, str) else cell for name, cell in value.items()}
    return to_json(value, inf_nan_mode="null", bytes_mode="base64")


def _tsv_line(cells: Iterable[object]) -> bytes:
    return ("\t".join([_BREAKS.sub(" ", _text(cell)) for cell in cells]) + "\n").encode()


def _xml(value: object) -> str:
    text = str(value)
    return escape(text if text.isprintable() else _NOT_XML.sub("", _BREAKS.sub(" ", text)))
