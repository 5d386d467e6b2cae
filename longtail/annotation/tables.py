"""Reads votes and known answers from CSV, TSV, JSONL or Parquet, under the names that common tools give columns."""

import json
import logging
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import product
from typing import Any

import numpy as np

from longtail.annotation.ballots import Ballots
from longtail.annotation.columns import Column, Table, read_columns, texts, value_of
from longtail.annotation.forms import LABEL, TAGS, tag_question
from longtail.annotation.spelling import respelled, usual_spellings
from longtail.annotation.votes import Votes
from longtail.errors import UsageError
from longtail.spelling import name_key
from longtail.storage.sheets import cell_text
from longtail.storage.userfiles import is_delimited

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
_LABELS = [prefix + name for prefix in ("", "OUTPUT:", "Answer.") for name in NAMES["label"]]
_HEADERS = [*product(NAMES["item"], _LABELS), *zip(_LABELS)]
_NOT_A_VOTE = re.compile(r"(golden|hint|input)[:.]", re.IGNORECASE)  # as Toloka and MTurk mark them
_NESTED = re.compile(r'\[?\{"|\[\[["\d]')  # how Label Studio's CSV holds spans and several choices
_GROUPED = re.compile(r"[1-9]\d{0,2}([,.]\d{3})+")

log = logging.getLogger(__name__)


def add_table(votes: Votes, path: str, questions: Sequence[str] = ()) -> None:
    """A row is one annotator's answers on one item."""
    if not (table := _read(path, questions)):
        return
    answers = _pop_answers(table, questions, path)
    worker, item = (texts(table.pop(_needed(table, role, path))) for role in ("worker", "item"))
    for role, ids in (("item", item), ("worker", worker)):
        if "" in ids.names:
            raise UsageError(f"Row {ids.values().index('') + 1} of {path} names no {role}: fill it in.")
    worker = respelled(worker, usual_spellings(worker, name_key)).renamed(votes.worker_named)
    asked = {question: Ballots(item, worker, label) for question, label in answers.items()}
    if not questions and (asked_in := _question_column(item, worker, table, path)):
        asked = {question: asked[LABEL].take(rows) for question, rows in texts(table.pop(asked_in)).groups()}
    _add_answers(votes, asked, path)
    if timed := _find_column(table, "seconds"):
        votes.seconds.append(Ballots(item, worker, _plain_times(texts(table.pop(timed)), path)))
    _add_columns(votes, item, table)


def add_known(votes: Votes, path: str, questions: Sequence[str] = ()) -> None:
    """A table of items and their right answers."""
    table, used = _read(path, questions), 0
    answers = _pop_answers(table, questions, path) if table else {}
    for question, labels in answers.items():
        pairs = zip(texts(table[_needed(table, "item", path)]).values(), labels.values(), strict=True)
        known = {item: label for item, label in pairs if label}
        votes.known_choices[question] |= known
        used += sum(len(known.keys() & part.item.names) for part in votes.cast.get(question, ()))
    if not used:
        log.warning("Note: %s answers no item and question that has votes, so it changes nothing.", path)


def _read(path: str, questions: Sequence[str]) -> Table:
    """The header is the row that names the questions, or else a label column."""
    return read_columns(path, *([questions] if questions else _HEADERS))


def _pop_answers(table: Table, questions: Sequence[str], path: str) -> Table:
    asked = {name: name for name in questions} or {LABEL: _needed(table, "label", path)}
    return {question: texts(table.pop(name)) for question, name in asked.items()}


def _question_column(item: Column, worker: Column, table: Table, path: str) -> str | None:
    """Several rows by one worker on one item answer several questions, or else another column may be the item."""
    other = _find_column(table, "item")
    if not other or np.diff(np.sort(item.places * len(worker.names) + worker.places)).all():
        return None
    if other.lower() == "question":
        return other
    if len(item.names) < len(texts(table[other]).names) < len(item.places):
        raise UsageError(f"Two columns of {path} could name the item, {other} among them: call the right one item.")
    return None


def _add_answers(votes: Votes, asked: dict[str, Ballots], path: str) -> None:
    """Where several questions are answered by lists, their labels are told apart as in a Label Studio export."""
    asked = {question: _answered(ballots, path) for question, ballots in asked.items()}
    with_lists = {question for question, ballots in asked.items() if _has_lists(ballots.label)}
    for question, ballots in asked.items():
        if question in with_lists:
            _add_ticks(votes, ballots, question if len(with_lists) > 1 else TAGS)
        elif ballots.size:
            votes.cast[question].append(ballots)


def _answered(ballots: Ballots, path: str) -> Ballots:
    label = ballots.label
    if any(map(_NESTED.match, label.names)):
        raise UsageError(f"{path} holds nested answers: in Label Studio, choose the export format JSON.")
    if "" in label.names:
        ballots = ballots.take(given := label.where(bool))
        log.warning("Note: %d empty answers in %s are left out.", (~given).sum(), path)
    return ballots


def _has_lists(label: Column) -> bool:
    return any(_listed(text) is not None for text in label.names)


def _add_ticks(votes: Votes, ballots: Ballots, question: str) -> None:
    """A list holds all the labels that apply."""
    lists = ballots.label.renamed(_ticks)
    usual = usual_spellings(Column.of(tag for tags in lists.values() for tag in tags))
    offered = {name_key(tag): tag for project in votes.rounds for tag in project.form.tags if question == TAGS}
    lists = lists.renamed(lambda tags: frozenset(offered.get(name_key(tag), usual.get(tag, tag)) for tag in tags))
    for tag in sorted(set(offered.values()).union(*lists.names) - {""}):
        ticked = Column.of(str(int(tag in tags)) for tags in lists.names)
        answers = Column(ticked.names, ticked.places[lists.places])
        votes.cast[tag_question(question, tag)].append(ballots._replace(label=answers))


def _ticks(text: str) -> tuple[str, ...]:
    listed = _listed(text)
    return (text,) if listed is None else tuple(map(cell_text, listed))


def _listed(text: str) -> list[Any] | None:
    if text.startswith("["):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    return None


def _plain_times(times: Column, path: str) -> Column:
    """`1,200` is 1.2 beside `7,25`, or if no time is plainly whole. Beside `45` and `2,000`, it is 1200."""
    marked = [time for time in times.names if time and not time.isdecimal()]
    if is_delimited(path) and marked and any(map(str.isdecimal, times.names)) and all(map(_GROUPED.fullmatch, marked)):
        log.warning("Note: times such as %s in %s are taken for thousands of seconds.", marked[0], path)
        return times.renamed(lambda time: re.sub(r"\D", "", time))
    return times.renamed(lambda time: "".join(time.replace(",", ".").split()))


def _add_columns(votes: Votes, item: Column, table: Table) -> None:
    last = np.empty(len(item.names), int)
    last[item.places] = np.arange(len(item.places))
    for name, column in table.items():
        if (column.places != column.places[last][item.places]).any():
            log.info("Note: the column %r differs between the votes on an item, so it is left out.", name)
        else:
            values = list(map(value_of, column.names))
            for key, place in zip(item.names, column.places[last].tolist(), strict=True):
                votes.columns[key].setdefault(name, values[place])


def _find_column(columns: Iterable[str], role: str) -> str | None:
    """Case and punctuation don't count, nor does a prefix such as Toloka's `ASSIGNMENT:`."""
    usable = [column for column in columns if role != "label" or not _NOT_A_VOTE.match(column)]
    present = {re.sub(r".*[:.]|[\W_]", "", column.lower()): column for column in reversed(usable)}
    return next((present[key] for name in NAMES[role] if (key := name.replace("_", "")) in present), None)


def _needed(columns: Iterable[str], role: str, path: str) -> str:
    if column := _find_column(columns, role):
        return column
    raise UsageError(f"{path} has no {role} column: name one {' or '.join(NAMES[role][:3])}.")
