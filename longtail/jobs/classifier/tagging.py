"""Tags a dataset's lines and documents with a classifier. The published files stay as they are."""

import uuid
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from longtail.dataset.documents import document_files
from longtail.dataset.folder import read_manifest, sole_writer
from longtail.dataset.tags import RECORD, TagRecord, read_record, tag_file, tag_schema
from longtail.engines import open_work
from longtail.errors import UsageError
from longtail.filters.lines import owners
from longtail.settings.base import Location
from longtail.settings.classifier import TagSettings
from longtail.spelling import tidy
from longtail.storage import files
from longtail.training.classifiers.documents import check_ready, name_of, predict_documents, verdict_columns
from longtail.training.classifiers.model import Prediction
from longtail.training.classifiers.saving import Card, load, read_card

DOCUMENTS_A_TASK = 250


class Part(NamedTuple):
    path: str
    size: int  # of the file: a takedown changes it, and so the task's name
    row_group: int
    first_row: int


def tag(model: Location, dataset: Location, **settings: Any) -> int:
    """Write `tags/<name>/` for the files that lack it, and return the number of documents in those."""
    chosen, model, folder = TagSettings.load(**settings), files.locate(model), files.locate(dataset)
    card, name = check_ready(model), chosen.name or name_of(model)
    read_manifest(folder)  # before the lock, which would make the folder
    with sole_writer(folder):
        groups = document_files(folder, read_manifest(folder), chosen.languages)
        record = _record(folder, name, card, chosen.unit)
        files.clear_drafts(f"{folder}/tags/{name}")
        files.write_bytes(f"{folder}/tags/{name}/{RECORD}", record.model_dump_json(indent=1).encode())
        left = {
            path: _parts(path) for paths in groups.values() for path in paths if not files.exists(tag_file(path, name))
        }
        parts = {part: size for sizes in left.values() for part, size in sizes.items()}
        with open_work(chosen, f"{folder}/_work/tag-{name}") as work:
            how = {"version": card.weights, "gpu": True, "sizes": list(parts.values()), "unit": "documents"}
            tagged = work.needing(model).map("tag", _tag, list(parts), model, name, record, **how)
            done = dict(zip(parts, tagged, strict=True))
            joins = [(tag_file(path, name), [done[part] for part in own]) for path, own in left.items()]
            # A step name of its own for each run, since a receipt may outlive a tag file that the user deleted.
            work.map(f"join-{uuid.uuid4().hex}", _join, joins, model, name, record, unit="files")
        files.remove(work.folder)
    return sum(parts.values())


def _record(folder: str, name: str, card: Card, unit: str) -> TagRecord:
    """Tags that are there already go on as they began."""
    new = TagRecord(classifier=card.weights, labels=card.task.labels, unit=unit, has_verdicts=True)
    record = read_record(folder, name) or new
    if (record.classifier, record.labels) != (new.classifier, new.labels):
        raise UsageError(f"{folder}/tags/{name} is another classifier's: delete it, or choose another --name.")
    if record.unit != unit:
        raise UsageError(
            f"{folder}/tags/{name} was made with --unit {record.unit}: keep that, or choose another --name."
        )
    return record


def _parts(path: str) -> dict[Part, int]:
    with files.open_parquet(path) as file:
        groups = [file.metadata.row_group(group).num_rows for group in range(file.num_row_groups)]
    size = files.size(path) or 0
    return {
        Part(path, size, group, first): min(DOCUMENTS_A_TASK, rows - first)
        for group, rows in enumerate(groups)
        for first in range(0, rows, DOCUMENTS_A_TASK)
    }


def _tag(part: Part, model: str, name: str, record: TagRecord, out: str) -> str:
    with files.open_parquet(part.path) as file:
        rows = file.read_row_group(part.row_group, ["id", "text"]).slice(part.first_row, DOCUMENTS_A_TASK)
    lines, classifier = pc.split_pattern(rows["text"].combine_chunks(), "\n"), load(model)
    verdicts = predict_documents(classifier, rows["text"].to_pylist() if record.has_verdicts else [])
    if record.unit == "document":
        chances, levels = (values[owners(lines)] for values in verdicts)
    else:
        chances, levels = classifier.predict([(tidy(line),) for line in lines.flatten().to_pylist()])
    columns = [
        pa.ListArray.from_arrays(lines.offsets, pa.StructArray.from_arrays(list(values.T), record.labels))
        for values in (levels, chances.astype("f4"))
    ]
    columns += verdict_columns(name, classifier.task, verdicts).values() if record.has_verdicts else []
    return files.write_table(f"{out}.parquet", pa.table([rows["id"], *columns], schema=_schema(model, name, record)))


def _join(file: tuple[str, list[str]], model: str, name: str, record: TagRecord, out: str) -> None:
    path, parts = file
    with files.parquet_writer(path, _schema(model, name, record)) as writer:
        for part in parts:
            writer.write_table(files.read_table([part]))


def _schema(model: str, name: str, record: TagRecord) -> pa.Schema:
    nothing = np.empty((0, len(record.labels)))
    verdicts = pa.table(verdict_columns(name, read_card(model).task, Prediction(nothing, nothing))).schema
    return pa.schema([*tag_schema(name, record.labels), *(verdicts if record.has_verdicts else [])])
