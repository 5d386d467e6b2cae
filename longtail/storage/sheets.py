"""Tables that people will open, perhaps in a spreadsheet."""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
from itertools import chain, repeat
from math import isnan
from typing import Any

from longtail.errors import UsageError
from longtail.settings.base import Location
from longtail.storage import files
from longtail.storage.userfiles import Row

_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")
# Numbers, bare signs and single words such as @handle can call nothing, and are common as ids and labels.
_HARMLESS = re.compile(r"[-+]+|[-+]\d*[.,]?\d+([eE][-+]?\d+)?|[-+@]\w+")


def as_text(cell: str) -> str:
    """The cell, behind an apostrophe if a spreadsheet would run it as a formula."""
    return f"'{cell}" if _is_risky(cell) and cell.strip("+-/") else cell


def from_text(cell: str) -> str:
    """An apostrophe before harmless text, as in `'+380501234567`, is the user's own."""
    return cell[1:] if cell.startswith("'") and _is_risky(cell) else cell


def cell_text(value: object) -> str:
    """An id, a label or a text from a table. JSON's 1, 1.0 and "1" are the same, but "007" stays."""
    if isinstance(value, str):
        return from_text(value.strip())
    if isinstance(value, float) and (value.is_integer() or isnan(value)):
        return "" if isnan(value) else str(int(value))
    return "" if value is None else str(value)


def output_table(out: Location, *sources: Location) -> str:
    out = files.locate(out)
    if not out.lower().endswith((".csv", ".tsv", ".jsonl")):
        raise UsageError(f"Cannot write a table named {out}: give an --out that ends in .csv, .tsv or .jsonl.")
    if out in map(files.locate, sources):
        raise UsageError(f"Writing to {out} would replace the input: choose another --out.")
    return out


def write_sheet(path: str, rows: Sequence[Row], first: Sequence[str] = (), encoding: str = "utf-8") -> None:
    """CSV, TSV or JSONL, by the file's name. The columns in `first` lead, even if there are no rows."""
    if path.lower().endswith(".jsonl"):
        write_jsonl(path, rows)
        return
    columns = list(dict.fromkeys([*first, *chain.from_iterable(rows)]))
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t" if path.lower().endswith(".tsv") else ",")
    writer.writerow(map(as_text, columns))
    writer.writerows(zip(*(_cells(list(map(dict.get, rows, repeat(column)))) for column in columns), strict=True))
    files.write_bytes(path, text.getvalue().encode(encoding, errors="replace"))


def write_jsonl(path: str, rows: Iterable[Row]) -> None:
    files.write_bytes(path, "".join(f"{_json(row)}\n" for row in rows).encode(errors="replace"))


def write_json(path: str, value: object) -> None:
    files.write_bytes(path, _json(value, indent=1).encode(errors="replace"))


def _is_risky(cell: str) -> bool:
    return bool(_FORMULA.match(cell)) and not _HARMLESS.fullmatch(cell.lstrip("'"))


def _cells(values: list[Any]) -> list[Any]:
    if {list, dict} & set(map(type, values)):
        values = [_json(value) if isinstance(value, list | dict) else value for value in values]
    risky = {value: as_text(value) for value in set(values) if isinstance(value, str) and _FORMULA.match(value)}
    return list(map(risky.get, values, values)) if risky else values


def _json(value: object, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, default=str, indent=indent)
