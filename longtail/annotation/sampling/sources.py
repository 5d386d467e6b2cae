"""Where items come from. Each source is read twice: a few light columns of every row, then the drawn rows."""

import logging
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from longtail.annotation.languages import is_language
from longtail.dataset.documents import document_files, pair_files
from longtail.dataset.folder import read_manifest
from longtail.errors import UsageError
from longtail.filters.language.codes import NO_LANGUAGE, UNKNOWN
from longtail.settings.annotation import DrawSettings
from longtail.storage import files
from longtail.storage.sheets import cell_text
from longtail.storage.userfiles import Row, read_rows

# A row with no project is passed over. Doubt runs from 0 to 1.
KEYS = pa.schema([("id", pa.string()), ("project", pa.string()), ("url", pa.string()), ("doubt", pa.float64())])
NO_PROJECT = "all"
BATCH_ROWS = 10_000

log = logging.getLogger(__name__)


class Source(Protocol):
    def keys(self) -> Iterator[pa.Table]:
        """A row of `KEYS` for each row."""

    def rows(self, positions: Sequence[int]) -> Iterator[Row]:
        """The rows at these places, which ascend."""


def open_source(path: str, settings: DrawSettings) -> Source:
    if not files.filesystem(path).isdir(path):
        return Table(
            path, ["source", "target"] if settings.task == "pairs" else ["text"], settings.strategy == "active"
        )
    if settings.task == "pairs":
        if not (paths := [f"{path}/{name}" for name in pair_files(path)]):
            raise UsageError(f"{path} holds no pairs: mine some with `longtail mine` or `longtail build --mine`.")
        return Parquet(paths, ["source_id", "target_id", "source_url", "score"], _pair_keys)
    columns = ["id", "url", "language", "language_score"]
    columns += ["line_quality"] if settings.task == "quality" and settings.strategy == "active" else []
    if settings.published or settings.task == "classify":
        paths = [name for names in document_files(path, read_manifest(path)).values() for name in names]
        return Parquet(paths, columns, _document_keys)
    return Parquet(_scans(path), [*columns, "model_opinions"], _document_keys)


@dataclass(frozen=True)
class Parquet:
    paths: list[str]
    columns: list[str]
    to_keys: Callable[[pa.Table, str], list[object]]

    def keys(self) -> Iterator[pa.Table]:
        for path in self.paths:
            for table in files.stream_tables([path], self.columns):
                yield pa.table(self.to_keys(table, path), schema=KEYS)

    def rows(self, positions: Sequence[int]) -> Iterator[Row]:
        start = 0
        for path in self.paths:
            with files.open_parquet(path) as file:
                for group in range(file.num_row_groups):
                    stop = start + file.metadata.row_group(group).num_rows
                    if wanted := positions[bisect_left(positions, start) : bisect_left(positions, stop)]:
                        yield from file.read_row_group(group).take(np.subtract(wanted, start)).to_pylist()
                    start = stop


@dataclass(frozen=True)
class Table:
    """A user's texts or pairs. The columns `language`, `url` and `confidence` count if they are there."""

    path: str
    shown: list[str]
    active: bool

    def keys(self) -> Iterator[pa.Table]:
        rows = read_rows(self.path, self.shown, others=["language", "url", "confidence"])
        while batch := list(islice(rows, BATCH_ROWS)):
            yield pa.Table.from_pylist(list(map(self._key, batch)), KEYS)

    def rows(self, positions: Sequence[int]) -> Iterator[Row]:
        wanted = set(positions)
        for position, row in enumerate(read_rows(self.path, self.shown)):
            if position in wanted:
                yield {name.lower() if name.lower() in ("url", "label") else name: row[name] for name in row}

    def _key(self, row: Row) -> Row:
        texts = [cell_text(row[name]) for name in self.shown]
        try:
            doubt = 1 - float(cell_text(row.get("confidence")).replace(",", ".") or 0) if self.active else 1
        except ValueError:
            raise UsageError(f"{self.path} has the confidence {row['confidence']!r}: give 0 to 1.") from None
        return {
            "id": "\t".join(texts).encode(errors="replace"),
            "project": (cell_text(row.get("language")) or NO_PROJECT) if all(texts) else None,
            "url": cell_text(row.get("url")),
            "doubt": doubt,
        }


def _scans(folder: str) -> list[str]:
    """The pages as they were tagged, before any filter, in a dataset or in the folder given to `--work`."""
    if paths := list(files.find(f"{folder}/scan", ".parquet")):
        return paths
    batches = read_manifest(folder).batches
    scans = sum(batch.scans or sum(bool(record.pages) for record in batch.inputs) for batch in batches)
    paths = list(files.find(f"{folder}/_work/scan", ".parquet"))
    if 0 < len(paths) < scans:
        log.warning("Note: %s/_work lacks some of the dataset's inputs, so the sample is drawn from the rest.", folder)
    if not paths:
        raise UsageError(
            f"{folder}/_work, which holds the text from before the filters, is gone: sample from the folder that you"
            " gave to --work, or build a few crawl files into a new folder, or take the kept text with --published."
        )
    return paths


def _document_keys(rows: pa.Table, path: str) -> list[object]:
    languages = rows["language"].combine_chunks()
    unsure = pc.starts_with(languages, UNKNOWN).fill_null(False)
    if "model_opinions" in rows.column_names and unsure.true_count:
        guesses = map(_best_guess, rows.filter(unsure).select(["language", "model_opinions"]).to_pylist())
        languages = pc.replace_with_mask(languages, unsure, pa.array(guesses, pa.string()))
    doubt = 1 - rows["language_score"].fill_null(0).to_numpy().astype(float)
    if "line_quality" in rows.column_names:
        quality, doubt = rows["line_quality"].combine_chunks(), np.zeros(len(rows))
        np.maximum.at(doubt, pc.list_parent_indices(quality).to_numpy(), doubt_of(quality.flatten().to_numpy()))
    return [rows["id"], pc.if_else(pc.equal(languages, NO_LANGUAGE), None, languages), rows["url"], doubt]


def _best_guess(row: Row) -> str:
    """A page under the language threshold goes to speakers of the language that a model is surest of."""
    named = [one for one in row["model_opinions"] or () if is_language(one["language"] or UNKNOWN)]
    return max(named, key=lambda opinion: opinion["score"], default=row)["language"]


def doubt_of(probability: np.ndarray) -> np.ndarray:
    """1 at even odds, and 0 where the model is sure either way."""
    return 1 - np.abs(2 * probability - 1)


def _pair_keys(rows: pa.Table, path: str) -> list[object]:
    ids = pc.binary_join_element_wise(rows["source_id"], rows["target_id"], " ")
    doubt = doubt_of(rows["score"].to_numpy().astype(float))
    return [ids, pa.repeat(path.split("/")[-2], len(rows)), rows["source_url"], doubt]
