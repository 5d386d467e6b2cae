"""What annotators said, whichever file it came from."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from longtail.annotation.ballots import Ballots
from longtail.annotation.rounds import Project
from longtail.errors import UsageError
from longtail.spans import Span
from longtail.spelling import name_key
from longtail.storage.userfiles import Row

MODEL = "model:"  # starts the name of an annotator that is no person

Answer = TypeVar("Answer")
Answers = dict[str, dict[str, Answer]]  # by item, then by worker

log = logging.getLogger(__name__)


@dataclass
class Votes:
    """Choosing several labels counts as a question for each, answered 0 or 1."""

    cast: dict[str, list[Ballots]] = field(default_factory=lambda: defaultdict(list))  # merged into `choices`
    choices: dict[str, Ballots] = field(default_factory=dict)
    spans: dict[str, Answers[list[Span]]] = field(default_factory=lambda: defaultdict(lambda: defaultdict(dict)))
    # The right answers to control items, by question and item.
    known_choices: Answers[str] = field(default_factory=lambda: defaultdict(dict))
    known_spans: Answers[list[Span]] = field(default_factory=lambda: defaultdict(dict))
    seconds: list[Ballots] = field(default_factory=list)  # with the time as the label
    columns: dict[str, Row] = field(default_factory=lambda: defaultdict(dict))  # each item's own
    texts: dict[tuple[str, str], str] = field(default_factory=dict)  # by question and item
    rounds: list[Project] = field(default_factory=list)
    projects: dict[str, str] = field(default_factory=dict)  # names, by item
    authors: set[tuple[str, str]] = field(default_factory=set)  # item and worker, if theirs is the known answer
    exam: set[str] = field(default_factory=set)  # items
    ordered: set[str] = field(default_factory=set)  # questions whose labels are ranks
    _workers: dict[str, str] = field(default_factory=dict)  # the name in use, by its `name_key`
    _spellings: dict[str, str] = field(default_factory=dict)  # the same, by each spelling seen

    def worker_named(self, spelling: str) -> str:
        """Where files spell a worker's name differently, the first spelling stands for the others."""
        if spelling not in self._spellings:
            name = self._spellings[spelling] = self._workers.setdefault(name_key(spelling), spelling)
            if name != spelling:
                log.warning("Note: %r counts as %r.", spelling, name)
        return self._spellings[spelling]

    def describe(self, item: str, columns: Row) -> None:
        """Keep an item's own columns, and make sure that two files mean the same thing by its name."""
        known = self.columns[item]
        for name, value in columns.items():
            if known.setdefault(name, value) != value and name == "text":
                raise UsageError(f"Item {item} has two different texts: give each text an id of its own.")

    def text(self, question: str, item: str) -> str:
        """What an item's spans point into. Where nobody marked any, that is taken to be its `text`."""
        return self.texts.get((question, item)) or str(self.columns.get(item, {}).get("text") or "")

    def by_project(self, ballots: Ballots) -> Iterator[tuple[str, Ballots]]:
        """Projects differ in their annotators and in how common each label is, so figures never mix them."""
        if not self.projects:
            return iter([("", ballots)])
        projects = ballots.item.renamed(lambda item: self.projects.get(item, ""))
        return ((name, ballots.take(rows)) for name, rows in projects.groups())


def is_model(worker: str) -> bool:
    return worker.startswith(MODEL)
