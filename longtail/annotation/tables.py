"""Reads votes and known answers from CSV, TSV, JSONL or Parquet, under the names that common tools give columns."""

import logging
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain

from longtail.annotation.sheets import from_text
from longtail.annotation.votes import LABEL, Votes, text_of
from longtail.errors import UsageError
from longtail.storage.userfiles import Row, read_rows

NAMES = {
    "item": ("item", "item_id", "task", "task_id", "hit_id", "unit_id", "question_id", "id", "question", "text"),
    "worker": (
        "worker", "worker_id", "annotator", "annotator_id", "rater", "rater_id", "coder", "performer", "user",
        "user_id", "completed_by",
    ),
    "label": (
        "label", "labels", "answer", "response", "vote", "choice", "rating", "class", "tag", "annotation",
        "truth", "gold",
    ),
    "seconds": ("seconds", "lead_time", "work_time_in_seconds", "duration"),
}  # fmt: skip
_NESTED = re.compile(r'\[?\{"')  # how Label Studio's CSV holds spans and several choices

log = logging.getLogger(__name__)


def find_column(columns: Iterable[str], role: str) -> str | None:
    """Case and punctuation don't count, nor does a prefix such as Toloka's `ASSIGNMENT:`."""
    present = {re.sub(r".*[:.]|[\W_]", "", column.lower()): column for column in reversed(list(columns))}
    return next((present[key] for name in NAMES[role] if (key := name.replace("_", "")) in present), None)


def open_table(path: str, questions: Sequence[str] = ()) -> Iterable[Row]:
    """The header is the row that names the questions, or else a label column."""
    known_by = [questions] if questions else [[name] for name in (*NAMES["label"], "OUTPUT:label", "Answer.label")]
    for required in known_by:
        with suppress(UsageError):
            rows = read_rows(path, required)
            return chain([first], rows) if (first := next(rows, None)) else []
    return read_rows(path, questions or [LABEL])  # says what is wrong


def add_table(votes: Votes, rows: Iterable[Row], path: str, questions: Sequence[str] = ()) -> None:
    """A row is one annotator's answers on one item. If they answered twice, the later row counts."""
    rows = iter(rows)
    if not (first := next(rows, None)):
        return
    item_column, worker_column = (_needed(first, role, path) for role in ("item", "worker"))
    asked = {name: name for name in questions} or {LABEL: _needed(first, "label", path)}
    timed = find_column(first, "seconds")
    used = {item_column, worker_column, timed, *asked.values()}
    own: dict[str, Row] = {}
    varying: set[str] = set()
    ticked: dict[tuple[str, str], set[str]] = {}
    counts: Counter[str] = Counter()
    for number, row in enumerate(chain([first], rows), 1):
        item, worker = cell_text(row.get(item_column)), cell_text(row.get(worker_column))
        if not item or not worker:
            raise UsageError(f"Row {number} of {path} names no {'worker' if item else 'item'}: fill it in.")
        for question, column in asked.items():
            value = row.get(column)
            if isinstance(value, list) and not any(isinstance(label, dict) for label in value):
                ticked[item, worker] = set(map(cell_text, value))
            elif isinstance(value, list | dict) or _NESTED.match(label := cell_text(value)):
                raise UsageError(f"Row {number} of {path} holds a nested answer: in Label Studio, export as JSON.")
            elif label:
                given = votes.choices[question][item]
                counts["repeated an earlier vote and replaced it"] += worker in given
                given[worker] = label
            else:
                counts["were empty and are left out"] += 1
        if timed:
            with suppress(ValueError, TypeError):
                votes.seconds[worker][item] = float(row.get(timed) or "")
        if others := row.keys() - used - varying:
            known = own.setdefault(item, row)
            varying.update(name for name in others if known.get(name) != row[name])
    for tag in sorted(set().union(*ticked.values()) - {""}):
        for (item, worker), tags in ticked.items():
            votes.choices[tag][item][worker] = str(int(tag in tags))
    for item, row in own.items():  # a column that differs between an item's votes describes the vote
        kept = {name: value for name, value in row.items() if name not in used and name not in varying}
        votes.columns[item] = kept | votes.columns[item]
    for what, count in (+counts).items():
        log.warning("Note: %d answers in %s %s.", count, path, what)


def add_known(votes: Votes, path: str, questions: Sequence[str] = ()) -> None:
    """A table of items and their right answers."""
    for row in open_table(path, questions):
        item = cell_text(row[_needed(row, "item", path)])
        for question, column in ({name: name for name in questions} or {LABEL: _needed(row, "label", path)}).items():
            if label := cell_text(row[column]):
                votes.known_choices[question][item] = label


def unify_labels(votes: Votes) -> None:
    """People type `Yes` and `yes`. The commonest spelling stands for them all."""
    for question, answers in votes.choices.items():
        known = votes.known_choices.get(question, {})
        counts = Counter(label for given in (*answers.values(), known) for label in given.values())
        spellings = defaultdict(list)
        for label in sorted(counts, key=lambda label: (-counts[label], label)):
            spellings[unicodedata.normalize("NFC", label.casefold())].append(label)
        if usual := {other: labels[0] for labels in spellings.values() for other in labels[1:]}:
            log.warning("Note: %s.", ", ".join(f"{other!r} counts as {label!r}" for other, label in usual.items()))
            for given in (*answers.values(), known):
                given.update({key: usual[label] for key, label in given.items() if label in usual})


def cell_text(value: object) -> str:
    return from_text(value.strip()) if isinstance(value, str) else text_of(value)


def _needed(row: Row, role: str, path: str) -> str:
    if column := find_column(row, role):
        return column
    raise UsageError(f"{path} has no {role} column: name one {', '.join(NAMES[role][:3])} or {NAMES[role][3]}.")
