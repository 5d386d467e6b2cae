"""What annotators said, whichever file it came from."""

from collections import defaultdict
from dataclasses import dataclass, field
from math import isnan
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np

from longtail.errors import UsageError
from longtail.storage.userfiles import Row

if TYPE_CHECKING:
    from longtail.annotation.rounds import Project

LABEL = "label"  # the question of a task that has only one
MODEL = "model:"  # starts the name of an annotator that is no person


class Span(NamedTuple):
    start: int  # in code points
    end: int
    label: str


Answer = TypeVar("Answer")
Answers = dict[str, dict[str, Answer]]  # by item, then by worker


@dataclass
class Votes:
    """Choosing several labels counts as a question for each, answered 0 or 1."""

    choices: dict[str, Answers[str]] = field(default_factory=lambda: defaultdict(lambda: defaultdict(dict)))
    spans: dict[str, Answers[list[Span]]] = field(default_factory=lambda: defaultdict(lambda: defaultdict(dict)))
    # The right answers to control items, by question and item.
    known_choices: Answers[str] = field(default_factory=lambda: defaultdict(dict))
    known_spans: Answers[list[Span]] = field(default_factory=lambda: defaultdict(dict))
    seconds: dict[str, dict[str, float]] = field(default_factory=lambda: defaultdict(dict))  # by worker and item
    columns: dict[str, Row] = field(default_factory=lambda: defaultdict(dict))  # each item's own
    texts: dict[tuple[str, str], str] = field(default_factory=dict)  # by question and item
    rounds: list["Project"] = field(default_factory=list)
    projects: dict[str, str] = field(default_factory=dict)  # names, by item
    authors: set[tuple[str, str]] = field(default_factory=set)  # item and worker, if theirs is the known answer
    exam: set[str] = field(default_factory=set)  # items
    ordered: set[str] = field(default_factory=set)  # questions whose labels are ranks

    def describe(self, item: str, columns: Row) -> None:
        """Keep an item's own columns, and make sure that two files mean the same thing by its name."""
        known = self.columns[item]
        for name, value in columns.items():
            if known.setdefault(name, value) != value and name == "text":
                raise UsageError(f"Item {item} has two different texts: give each text an id of its own.")

    def text(self, question: str, item: str) -> str:
        """What an item's spans point into. Where nobody marked any, that is taken to be its `text`."""
        return self.texts.get((question, item)) or str(self.columns[item].get("text") or "")

    def by_project(self, answers: Answers[Answer]) -> dict[str, Answers[Answer]]:
        """Projects differ in their annotators and in how common each label is, so figures never mix them."""
        projects: dict[str, Answers[Answer]] = defaultdict(dict)
        for item, given in answers.items():
            projects[self.projects.get(item, "")][item] = given
        return projects


@dataclass(frozen=True)
class Coded:
    """The votes on one question as arrays of places in `items`, `workers` and `labels`, sorted by item."""

    items: list[str]
    workers: list[str]
    labels: list[str]
    item: np.ndarray
    worker: np.ndarray
    label: np.ndarray

    @classmethod
    def of(cls, answers: Answers[str]) -> "Coded":
        workers, worker = _places([worker for given in answers.values() for worker in given])
        labels, label = _places([label for given in answers.values() for label in given.values()])
        item = np.repeat(np.arange(len(answers)), [len(given) for given in answers.values()])
        return cls(list(answers), workers, labels, item, worker, label)

    def tally(self) -> np.ndarray:
        """The number of votes for each item and label."""
        shape = len(self.items), len(self.labels)
        return np.bincount(self.item * shape[1] + self.label, minlength=shape[0] * shape[1]).reshape(shape)


def text_of(value: object) -> str:
    """An id or a label as text. JSON's 1, 1.0 and "1" are the same, but "007" stays."""
    if isinstance(value, float) and (value.is_integer() or isnan(value)):
        return "" if isnan(value) else str(int(value))
    return "" if value is None else str(value).strip()


def is_model(worker: str) -> bool:
    return worker.startswith(MODEL)


def _places(values: list[str]) -> tuple[list[str], np.ndarray]:
    places = {value: place for place, value in enumerate(sorted(set(values)))}
    return list(places), np.fromiter(map(places.__getitem__, values), np.int64, len(values))
