"""`longtail language`: list, add and train languages, and evaluate models."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import tee
from typing import Any

import pyarrow as pa

from longtail.errors import UsageError
from longtail.filters.language import load_identifier
from longtail.filters.language.catalogue import CATALOGUE, SHIPPED, Column, read_catalogue
from longtail.filters.language.codes import UNKNOWN, canonical, iso_code
from longtail.filters.language.evaluation import Evaluation, score_predictions
from longtail.filters.language.labels import KnownLabel, known_labels
from longtail.jobs.identify import in_batches
from longtail.settings.base import Location
from longtail.settings.language import EvaluationSettings, ModelSettings
from longtail.storage import files
from longtail.storage.userfiles import read_lines, read_rows

LABEL_COLUMNS = ("label", "tag", "language", "lang")  # CommonLID has `tag`
LABEL = re.compile(r"[A-Za-z]{2,3}([-_]\w+)*")
PRIVATE_USE = re.compile("q[a-t][a-z]")


def list_languages(**settings: Any) -> list[KnownLabel]:
    """Every label that the active models know."""
    return known_labels(ModelSettings.load(**settings))


def add(label: str, seed: Location, out: Location) -> Column:
    """Learn a language from `seed`, a sentence a line, and write a model to use as `lid=out`.

    The model has the shipped languages, and those added to `out` before.
    """
    from longtail.filters.language.training import train_model

    folder = _model_folder(out)
    label = _checked_label(label)
    lines = pa.array(sorted(set(read_lines(seed))), pa.string())
    base = read_catalogue(folder if files.exists(f"{folder}/{CATALOGUE}") else SHIPPED)
    return train_model({label: [lines]}, folder, base)[0]


def train(sources: Sequence[Location] | Location, out: Location) -> list[Column]:
    """Train a whole model. Each labelled file is one source, whose favourite words are damped."""
    from longtail.filters.language.training import train_model

    folder = _model_folder(out)
    texts: dict[str, list[pa.Array]] = defaultdict(list)
    for source in [sources] if isinstance(sources, str | os.PathLike) else sources:
        lines = defaultdict(list)
        for labels, text in _read_labelled(source):
            for label in labels:
                lines[label].append(text)
        for label, found in lines.items():
            texts[_checked_label(label)].append(pa.array(found, pa.string()))
    return train_model(texts, folder)


def evaluate(file: Location, **settings: Any) -> Evaluation:
    """Score the active models on a labelled file."""
    chosen = EvaluationSettings.load(**settings)
    identifier = load_identifier(chosen.only(ModelSettings))
    for_labels, for_texts = tee(_read_labelled(file))
    tables = map(identifier.identify_lines, in_batches(text for _, text in for_texts))
    predicted = (tuple(labels) for table in tables for labels in table["languages"].to_pylist())
    outcomes = Counter(zip((labels for labels, _ in for_labels), predicted, strict=True))
    return score_predictions(outcomes, chosen.min_lines)


def _model_folder(out: Location) -> str:
    folder = files.locate(out)
    if files.is_url(folder) or os.path.isfile(folder):
        raise UsageError(f"A model cannot be written to {out}: give a folder on this disk.")
    return folder


def _checked_label(label: str) -> str:
    name, _, script = label.replace("-", "_").partition("_")
    if name.lower() == UNKNOWN or not (iso_code(name) or PRIVATE_USE.fullmatch(name)) or len(script) not in (0, 4):
        raise UsageError(f"{label!r} is no label: give an ISO 639-3 code as in hsb_Latn, or one from qaa to qtz.")
    return canonical(label)


def _read_labelled(path: Location) -> Iterator[tuple[tuple[str, ...], str]]:
    """Labels and text, from lines of `label[,label...]<TAB>text` or from a table with a header."""
    count = 0
    for count, (labels, text) in enumerate(_labelled_rows(path), 1):
        names = labels if isinstance(labels, list) else str(labels or "").split(",")
        found = tuple(filter(None, (str(name).strip().removeprefix("__label__") for name in names)))
        if not found or not isinstance(text, str):
            raise UsageError(f"Row {count} of {path} lacks its label or its text: write `label<TAB>text`.")
        if strange := next((name for name in found if not (LABEL.fullmatch(name) or iso_code(name))), None):
            raise UsageError(f"Row {count} of {path} has {strange[:40]!r} as its label: write a code like hsb_Latn.")
        yield found, text
    if not count:
        raise UsageError(f"{path} has no labelled text: write a line of `label<TAB>text` for each.")


def _labelled_rows(path: Location) -> Iterator[tuple[Any, Any]]:
    if not re.search(r"\.(parquet|jsonl|ndjson|csv)(\.gz|\.xz)?$", str(path).lower()):
        rows = (line.split("\t") for line in read_lines(path) if line.strip())
        label, text = 0, slice(1, None)
        for number, cells in enumerate(rows):  # not read as CSV, since a quote in running text is only a quote
            header = [cell.strip().strip('"').lower() for cell in cells] if number == 0 else []
            if "text" in header:
                label = header.index(_label_column(header, path))
                text = slice(header.index("text"), header.index("text") + 1)
            else:
                yield "".join(cells[label : label + 1]).strip('"'), " ".join(cells[text]) if cells[text] else None
        return
    for row in read_rows(path, ["text"]):
        row = {name.lower(): value for name, value in row.items()}
        yield row[_label_column(list(row), path)], row["text"]


def _label_column(columns: Sequence[str], path: Location) -> str:
    for name in LABEL_COLUMNS:
        if name in columns:
            return name
    raise UsageError(f"{path} has no column of labels: name it {' or '.join(LABEL_COLUMNS)}.")
