"""Pairs made ready for training."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from longtail.dataset.exports.pair_splits import assign_splits
from longtail.dataset.splits import SPLITS
from longtail.errors import UsageError
from longtail.mining.bitext.multiway import join_on_shared_side
from longtail.mining.bitext.reading import SIDES, open_bitext
from longtail.mining.bitext.selection import labels_of, select, selected_schema
from longtail.mining.bitext.writing import (
    TABLES,
    TEXTS_ONLY,
    infer_schema,
    split_ending,
    write_moses,
    write_table,
    write_tmx,
)
from longtail.settings.base import Location, Sources, listed
from longtail.settings.mining import PairExportSettings, PairSelectionSettings
from longtail.storage import files
from longtail.storage.userfiles import Row


def export(pairs: Sources, out: Location, **settings: Any) -> int:
    """Write pairs in the format that the ending of `out` names, or else as Moses text: `<out>.<label>` for each side.

    With a dev or test share, each split has files of its own, such as `<stem>.train.tsv`.
    """
    chosen, (stem, ending, zipped) = PairExportSettings.load(**settings), split_ending(files.locate(out))
    bitext = open_bitext(list(map(files.locate, listed(pairs))), chosen.columns)
    rows, kind = select(bitext, chosen), ending.lower()
    has_all_columns = chosen.all_columns or kind in (".jsonl", ".parquet")
    schema = infer_schema(rows(), selected_schema(bitext)) if has_all_columns else TEXTS_ONLY
    labels = labels_of(bitext, required=kind == ".tmx") if kind not in TABLES else SIDES

    def write(path: str, rows: Iterator[Row]) -> int:
        if kind in TABLES:
            return write_table(path, rows, schema, header=has_all_columns)
        if kind == ".tmx":
            return write_tmx(path, rows, labels, [name for name in schema.names if name not in SIDES])
        return write_moses(path, rows, labels if labels[0] != labels[1] else SIDES)

    if not (chosen.dev_share or chosen.test_share):
        return write(stem + ending + zipped, rows())
    splits = assign_splits(rows(), chosen)
    return sum(
        write(f"{stem}.{name}{ending}{zipped}", (row for row, own in zip(rows(), splits, strict=True) if own == place))
        for place, (name, share) in enumerate(zip(SPLITS, (1, chosen.dev_share, chosen.test_share), strict=True))
        if share
    )


def join(pairs: Sources, out: Location, **settings: Any) -> int:
    """Write a table with a column for each language, of the sentences that several sets of pairs share."""
    chosen, out = PairSelectionSettings.load(**settings), files.locate(out)
    if split_ending(out)[1].lower() not in TABLES or len(listed(pairs)) < 2:
        raise UsageError("Give two or more sets of pairs, and an --out that ends in .tsv, .jsonl or .parquet.")
    bitexts = [open_bitext([files.locate(place)], chosen.columns) for place in listed(pairs)]
    tables = join_on_shared_side([(labels_of(each, required=True), select(each, chosen)()) for each in bitexts])
    schema: pa.Schema = next(tables).schema
    return write_table(out, (row for table in tables for row in table.to_pylist()), schema)
