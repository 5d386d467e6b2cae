"""Votes as arrays, so that counting them costs little for each."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import Any, NamedTuple

import numpy as np


@dataclass(frozen=True)
class Column:
    """A value for each vote, held as its place in `names`. Each name is there once, and is in use."""

    names: list[Any]
    places: np.ndarray

    @classmethod
    def of(cls, values: Iterable[Any]) -> "Column":
        known: dict[Any, int] = defaultdict(count().__next__)
        places = np.fromiter(map(known.__getitem__, values), np.int64)
        return cls(list(known), places)

    @classmethod
    def joined(cls, parts: Sequence["Column"]) -> "Column":
        if len(parts) == 1:
            return parts[0]
        names = cls.of(chain.from_iterable(part.names for part in parts))
        starts = np.cumsum([0, *(len(part.names) for part in parts)])
        places = np.concatenate([part.places + starts[at] for at, part in enumerate(parts)])
        return cls(names.names, names.places[places])

    def renamed(self, rename: Callable[[Any], Any]) -> "Column":
        if (changed := list(map(rename, self.names))) == self.names:
            return self
        names = Column.of(changed)
        return Column(names.names, names.places[self.places])

    def take(self, rows: np.ndarray) -> "Column":
        used, places = np.unique(self.places[rows], return_inverse=True)
        return Column([self.names[place] for place in used.tolist()], places)

    def where(self, holds: Callable[[Any], object]) -> np.ndarray:
        return np.fromiter(map(holds, self.names), bool)[self.places]

    def counts(self) -> np.ndarray:
        return np.bincount(self.places)

    def values(self) -> list[Any]:
        return list(map(self.names.__getitem__, self.places.tolist()))

    def groups(self) -> Iterator[tuple[Any, np.ndarray]]:
        """Each name, and the rows that have it."""
        rows = np.split(np.argsort(self.places, kind="stable"), self.counts().cumsum())
        return zip(self.names, rows, strict=False)


class Ballots(NamedTuple):
    """The votes on one question. Counting needs them `merged`."""

    item: Column
    worker: Column
    label: Column

    @classmethod
    def of(cls, answers: Mapping[str, Mapping[str, Any]]) -> "Ballots":
        """From the answers by item, and then by worker."""
        votes = [(item, *vote) for item, given in answers.items() for vote in given.items()]
        return cls.merged([cls(*(Column.of(vote[at] for vote in votes) for at in range(3)))])

    @classmethod
    def merged(cls, parts: Sequence["Ballots"]) -> "Ballots":
        """Sorted by item, with only a worker's last vote on each, and with the labels' names in order."""
        item, worker, label = map(Column.joined, zip(*parts, strict=True))
        order = np.argsort(keys := item.places * len(worker.names) + worker.places, kind="stable")
        last = order[np.diff(keys[order], append=-1) != 0]
        label = label.take(last) if len(last) < len(order) else Column(label.names, label.places[last])
        ranks = sorted(range(len(label.names)), key=label.names.__getitem__)
        label = Column([label.names[place] for place in ranks], np.argsort(ranks)[label.places])
        return cls(Column(item.names, item.places[last]), Column(worker.names, worker.places[last]), label)

    @property
    def size(self) -> int:
        return len(self.item.places)

    def take(self, rows: np.ndarray) -> "Ballots":
        return Ballots(*(column.take(rows) for column in self))

    def by_item(self, amounts: np.ndarray) -> np.ndarray:
        """Each item's sum of an amount for each vote."""
        return np.bincount(self.item.places, amounts)

    def tally(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each item and label that go together, in that order, and their number of votes."""
        cells, votes = np.unique(self.item.places * len(self.label.names) + self.label.places, return_counts=True)
        return *np.divmod(cells, len(self.label.names)), votes

    def meetings(self) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
        """For each worker, the rows of every pair of a vote of theirs and another's on the same item."""
        sizes = self.item.counts()
        ends = sizes.cumsum()
        for worker, rows in self.worker.groups():
            items = self.item.places[rows]
            own = np.repeat(rows, sizes[items])
            other = np.arange(len(own)) + np.repeat(ends[items] - sizes[items].cumsum(), sizes[items])
            yield worker, own[own != other], other[own != other]
