"""Reads a labelled table, and works out which task it poses."""

import logging
import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel

from longtail.errors import UsageError
from longtail.settings.classifier import Kind, LabelSettings
from longtail.spelling import label_key
from longtail.storage.sheets import cell_text
from longtail.storage.userfiles import Row
from longtail.training.tables import Table, Text

LABEL = "label"
MOST_CLASSES, FEWEST_TO_TELL_SLIPS = 500, 10
CLASS_COLUMNS = (LABEL, "labels", "class", "category")
_NO_LABEL = re.compile(
    r"(.*[\W_])?(id|idx|index)|unnamed.*|fold|split|origin|url|lang|language|synthetic|annotator|worker|rater", re.I
)
_LEVELS = {"0": 0, "1": 1, "2": 2, "3": 3, "false": 0, "true": 1, "no": 0, "yes": 1}

log = logging.getLogger(__name__)


class Task(BaseModel):
    kind: Kind
    inputs: Text
    columns: list[str]
    labels: list[str]  # the classes of a single-label task, and else the columns
    values: dict[str, bool | int | float] = {}  # the classes that JSON or Parquet gave as no text

    @property
    def exclusive(self) -> bool:
        return self.kind == "single"

    def cells(self, levels: np.ndarray) -> list[Row]:
        """Rows of levels, one for each label, as a table has them."""
        if self.exclusive:
            values = [self.values.get(label, label) for label in self.labels]
            return [{self.columns[0]: values[row.argmax()] if row.any() else ""} for row in levels]
        return [dict(zip(self.columns, row, strict=True)) for row in levels.tolist()]

    def typed_like(self, table: Table) -> "Task":
        """A class that the table has as the number -1 is written so, and not as the text "-1"."""
        column, labels = table.column(self.columns[0]), {label_key(label): label for label in self.labels}
        given = {cell for row in table.rows if column and isinstance(cell := row.get(column), int | float)}
        values = {labels[key]: value for value in given if (key := label_key(cell_text(value))) in labels}
        return self.model_copy(update={"values": self.values | values}) if self.exclusive else self


@dataclass(frozen=True)
class Examples:
    task: Task
    texts: list[Text]
    levels: np.ndarray  # a row for each text, and a column for each label

    def take(self, rows: np.ndarray) -> "Examples":
        return Examples(self.task, [self.texts[row] for row in rows], self.levels[rows])


def read_training(table: Table, settings: LabelSettings) -> Examples:
    columns = [_required(name, table) for name in settings.labels] or _label_columns(table)
    if any(isinstance(row.get(column), list | dict) for row in table.rows for column in columns):
        raise UsageError(f"{table.path} holds lists of labels: give each label a column of 0 and 1.")
    levels = {_LEVELS.get(label_key(cell)) for column in columns for cell in set(table.cells(column))}
    kind: Kind = "intensity" if levels & {2, 3} else "multi"
    if settings.task != "auto":
        kind = settings.task
    elif len(columns) == 1 and (columns[0].lower() in CLASS_COLUMNS or None in levels or kind == "multi"):
        kind = "single"
    if kind == "single" and len(columns) > 1:
        raise UsageError(f"A single-label task has one label column, not {len(columns)}: name it with --labels.")
    labels = _classes(table.cells(columns[0]), table.path) if kind == "single" else columns
    task = Task(kind=kind, inputs=table.inputs, columns=columns, labels=labels).typed_like(table)
    log.info("%d rows; task: %s; labels: %s", len(table.rows), kind, ", ".join(labels))
    unused = [name for name in table.columns if name not in (*table.inputs, *columns)]
    roles = (", ".join(names) or "none" for names in (table.inputs, columns, unused))
    log.info("Text from %s; labels from %s; not used: %s", *roles)
    examples = labelled(table, task)
    _name_slips(examples, table.path, guessed=settings.task == "auto")
    return examples


def labelled(table: Table, task: Task) -> Examples:
    """The rows as examples of a known task."""
    columns = [_required(name, table) for name in task.columns]
    if task.exclusive:
        allowed = {label_key(label): place for place, label in enumerate(task.labels)}
    else:
        allowed = {cell: level for cell, level in _LEVELS.items() if level < 2 or task.kind == "intensity"}
    values = np.zeros((len(table.rows), len(columns)), np.int16)
    for place, column in enumerate(columns):
        for number, cell in enumerate(table.cells(column)):
            if (value := allowed.get(label_key(cell))) is None:
                some = {"single": "one of " + ", ".join(task.labels[:8]), "multi": "0 or 1", "intensity": "0 to 3"}
                raise UsageError(
                    f"Row {number + 1} of {table.path} has {cell[:40]!r} as its {column}: write {some[task.kind]},"
                    " or train on other columns with --labels."
                )
            values[number, place] = value
    levels = np.eye(len(task.labels), dtype=np.int8)[values[:, 0]] if task.exclusive else values
    return Examples(task, table.texts, levels)


def _name_slips(examples: Examples, path: str, guessed: bool) -> None:
    """A row of totals, or one stray cell, must not change the task or add a class unseen."""
    if len(examples.texts) < FEWEST_TO_TELL_SLIPS:
        return
    strong = np.flatnonzero(examples.levels.max(axis=1) > 1)
    if guessed and len(strong) == 1:
        raise UsageError(f"Only row {strong[0] + 1} of {path} has a level above 1: mend it, or give --task intensity.")
    if examples.task.exclusive:
        counts = dict(zip(examples.task.labels, examples.levels.sum(axis=0).tolist(), strict=True))
        last = examples.task.labels[examples.levels[-1].argmax()]
        total = sum(_whole_number(label) * count for label, count in counts.items() if label != last)
        if counts[last] == 1 and _whole_number(last) in {total, len(examples.texts) - 1} - {0}:
            raise UsageError(f"The last row of {path} looks like a total ({last}): delete it, or else move it up.")
        if lone := [label for label, count in counts.items() if count == 1]:
            log.warning("Note: these classes have a single row, and may be slips: %s.", ", ".join(lone[:8]))


def _whole_number(label: str) -> int:
    """0 for a word, as in a spreadsheet's sum."""
    return int(key) if re.fullmatch(r"-?\d{1,15}", key := label_key(label)) else 0


def _label_columns(table: Table) -> list[str]:
    if column := table.column(LABEL):
        return [column]
    others = [name for name in table.columns if name not in table.inputs]
    filled = {name: list(filter(None, table.cells(name))) for name in others if not _NO_LABEL.fullmatch(name)}
    # Mostly, not wholly: a slip in one cell should be named, and not cost a label in silence.
    numeric = [name for name, cells in filled.items() if 2 * sum(label_key(c) in _LEVELS for c in cells) > len(cells)]
    classes = [name for name, cells in filled.items() if name not in numeric and 1 < len(set(cells)) <= len(cells) / 4]
    if (not numeric and len(filled) != 1) or (len(numeric) == 1 and classes):
        raise UsageError(f"Cannot tell which columns of {table.path} hold labels: name them with --labels.")
    return numeric or list(filled)


def _classes(cells: list[str], path: str) -> list[str]:
    """Each in its commonest spelling."""
    spellings: dict[str, str] = {}
    for cell, _ in Counter(filter(None, cells)).most_common():
        spellings.setdefault(label_key(cell), cell)
    if not 2 <= len(spellings) <= MOST_CLASSES:
        raise UsageError(f"{path} has {len(spellings)} classes, not 2 to {MOST_CLASSES}: check its label column.")
    return sorted(spellings.values())


def _required(name: str, table: Table) -> str:
    if column := table.column(name):
        return column
    raise UsageError(f"{table.path} has no column named {name}: add it.")
