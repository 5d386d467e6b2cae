"""Reads votes and known answers from CSV, TSV, JSONL or Parquet, under the names that common tools give columns."""

import json
import logging
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, compress
from typing import Any

from longtail.annotation.votes import LABEL, Votes, text_of
from longtail.errors import UsageError
from longtail.storage.sheets import from_text
from longtail.storage.userfiles import Row, read_rows

NAMES = {
    "item": ("item", "item_id", "task", "task_id", "hit_id", "unit_id", "question_id", "id", "question", "text"),
    "worker": (
        "worker", "worker_id", "annotator", "annotator_id", "rater", "rater_id", "coder", "performer", "user",
        "user_id", "completed_by",
    ),
    "label": (
        "label", "labels", "answer", "response", "vote", "choice", "rating", "class", "tag", "annotation", "result",
        "truth", "gold",
    ),
    "seconds": ("seconds", "lead_time", "work_time_in_seconds", "duration"),
}  # fmt: skip
_HEADINGS = (*NAMES["label"], *(prefix + name for prefix in ("OUTPUT:", "Answer.") for name in NAMES["label"]))
_NOT_A_VOTE = re.compile(r"(golden|hint|input)[:.]", re.IGNORECASE)  # as Toloka and MTurk mark them
_WHOLE_NUMBER = re.compile(r"-?\d+\.0")  # pandas writes a column with a gap so
_NESTED = re.compile(r'\[?\{"')  # how Label Studio's CSV holds spans and several choices

log = logging.getLogger(__name__)


def find_column(columns: Iterable[str], role: str) -> str | None:
    """Case and punctuation don't count, nor does a prefix such as Toloka's `ASSIGNMENT:`."""
    usable = [column for column in columns if role != "label" or not _NOT_A_VOTE.match(column)]
    present = {re.sub(r".*[:.]|[\W_]", "", column.lower()): column for column in reversed(usable)}
    return next((present[key] for name in NAMES[role] if (key := name.replace("_", "")) in present), None)


def read_table(path: str, questions: Sequence[str] = ()) -> list[Row]:
    """The header is the row that names the questions, or else a label column."""
    required = questions or [next(filter(partial(_has_column, path), _HEADINGS), LABEL)]
    return list(read_rows(path, required))


def add_table(votes: Votes, rows: list[Row], path: str, questions: Sequence[str] = ()) -> None:
    """A row is one annotator's answers on one item."""
    if not rows:
        return
    names = dict.fromkeys(chain.from_iterable(rows))
    columns = {name: [row.get(name) for row in rows] for name in names}
    asked = {name: name for name in questions} or {LABEL: _needed(names, "label", path)}
    answers = {question: columns.pop(name, [None] * len(rows)) for question, name in asked.items()}
    workers, items = (_texts(columns.pop(_needed(columns, role, path))) for role in ("worker", "item"))
    for role, ids in (("item", items), ("worker", workers)):
        if "" in ids:
            raise UsageError(f"Row {ids.index('') + 1} of {path} names no {role}: fill it in.")
    if usual := _usual_spellings(workers):
        workers = [usual.get(worker, worker) for worker in workers]
    asked_in = None if questions else _question_column(items, workers, columns, path)
    if asked_in:
        topics = _texts(columns.pop(asked_in))
        for topic in dict.fromkeys(topics):
            own_rows = [other == topic for other in topics]
            own_items, own_workers = list(compress(items, own_rows)), list(compress(workers, own_rows))
            _add_answers(votes, topic, own_items, own_workers, list(compress(answers[LABEL], own_rows)), path)
    else:
        for question, values in answers.items():
            _add_answers(votes, question, items, workers, values, path)
    if timed := find_column(columns, "seconds"):
        for item, worker, seconds in zip(items, workers, _texts(columns.pop(timed)), strict=True):
            with suppress(ValueError):
                votes.seconds[worker][item] = float(seconds.replace(",", "."))
    for name, values in columns.items():
        own = dict(zip(items, values, strict=True))
        if values != [own[item] for item in items]:
            log.info("Note: the column %r differs between the votes on an item, so it is left out.", name)
        else:
            for item, value in own.items():
                votes.columns[item].setdefault(name, from_text(value) if isinstance(value, str) else value)


def _question_column(items: list[str], workers: list[str], columns: dict[str, list[Any]], path: str) -> str | None:
    """Several rows by one worker on one item answer several questions, or else another column may be the item."""
    other = find_column(columns, "item")
    if not other or len(set(zip(items, workers, strict=True))) == len(items):
        return None
    if other.lower() == "question":
        return other
    if len(set(items)) < len(set(ids := _texts(columns[other]))) < len(ids):
        raise UsageError(f"Two columns of {path} could name the item, {other} among them: call the right one item.")
    return None


def _add_answers(
    votes: Votes, question: str, items: list[str], workers: list[str], cells: list[Any], path: str
) -> None:
    lists = {}  # in a CSV file, a list of labels is JSON text
    for text in {cell for cell in cells if isinstance(cell, str) and cell.startswith(('["', "[]"))}:
        with suppress(ValueError):
            lists[text] = json.loads(text)
    if lists or {list, dict} & set(map(type, cells)):
        values = [lists.get(cell, cell or None) if isinstance(cell, str) else cell for cell in cells]
        _add_ticks(votes, items, workers, values, path)
    else:
        _add_labels(votes, question, items, workers, _texts(cells), path)


def _add_labels(
    votes: Votes, question: str, items: list[str], workers: list[str], labels: list[str], path: str
) -> None:
    """If someone answered twice, the later row counts."""
    if any(map(_NESTED.match, set(labels))):
        raise _nested(path)
    if empty := labels.count(""):
        log.warning("Note: %d empty answers in %s are left out.", empty, path)
    if empty < len(labels):
        answers = votes.choices[question]
        before = sum(map(len, answers.values()))
        for item, worker, label in zip(items, workers, labels, strict=True):
            if label:
                answers[item][worker] = label
        if repeats := before + len(labels) - empty - sum(map(len, answers.values())):
            log.warning("Note: %d answers in %s replace an earlier one by the same worker.", repeats, path)


def _add_ticks(votes: Votes, items: list[str], workers: list[str], values: list[Any], path: str) -> None:
    """A list holds all the labels that apply."""
    lists = [value if isinstance(value, list) else [value] for value in values]
    if any(isinstance(label, list | dict) for labels in lists for label in labels):
        raise _nested(path)
    texts = list(map(_texts, lists))
    usual = _usual_spellings(chain.from_iterable(texts))
    ticked = [{usual.get(label, label) for label in labels} for labels in texts]
    for tag in sorted(set().union(*ticked) - {""}):
        for item, worker, value, tags in zip(items, workers, values, ticked, strict=True):
            if value is not None:
                votes.choices[tag][item][worker] = str(int(tag in tags))


def add_known(votes: Votes, path: str, questions: Sequence[str] = ()) -> None:
    """A table of items and their right answers."""
    for row in read_table(path, questions):
        item = cell_text(row[_needed(row, "item", path)])
        for question, column in ({name: name for name in questions} or {LABEL: _needed(row, "label", path)}).items():
            if label := cell_text(row[column]):
                votes.known_choices[question][item] = label


def unify_labels(votes: Votes) -> None:
    for question, answers in votes.choices.items():
        given = [*answers.values(), votes.known_choices.get(question, {})]
        if usual := _usual_spellings(chain.from_iterable(map(dict.values, given))):
            for labels in given:
                labels.update({key: usual[label] for key, label in labels.items() if label in usual})


def _usual_spellings(values: Iterable[str]) -> dict[str, str]:
    """People type `Yes` and `yes`, or `1` and `1.0`. The commonest spelling stands for the others."""
    counts, spellings = Counter(values), defaultdict(list)
    for value in sorted(counts, key=lambda value: (-counts[value], value)):
        plain = value.removesuffix(".0") if _WHOLE_NUMBER.fullmatch(value) else value
        spellings[unicodedata.normalize("NFKC", plain).casefold()].append(value)
    if usual := {other: same[0] for same in spellings.values() for other in same[1:]}:
        log.warning("Note: %s.", ", ".join(f"{other!r} counts as {value!r}" for other, value in usual.items()))
    return usual


def cell_text(value: object) -> str:
    return from_text(value.strip()) if isinstance(value, str) else text_of(value)


def _has_column(path: str, name: str) -> bool:
    with suppress(UsageError):
        next(read_rows(path, [name]), None)
        return True
    return False


def _texts(values: list[Any]) -> list[str]:
    if set(map(type, values)) != {str}:
        return list(map(cell_text, values))
    cleaned = {value: cell_text(value) for value in set(values)}
    return list(map(cleaned.__getitem__, values))


def _nested(path: str) -> UsageError:
    return UsageError(f"{path} holds nested answers: in Label Studio, choose the export format JSON.")


def _needed(columns: Iterable[str], role: str, path: str) -> str:
    if column := find_column(columns, role):
        return column
    other_way = ", or list the answers' columns in --questions" if role == "label" else ""
    raise UsageError(f"{path} has no {role} column: name one {' or '.join(NAMES[role][:3])}{other_way}.")
