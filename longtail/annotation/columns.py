"""A table of votes has few different values, so each is held and cleaned once, and the rows are numbers."""

import json
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, count
from typing import Any

import numpy as np

from longtail.storage.sheets import cell_text, from_text
from longtail.storage.userfiles import Header, is_delimited, read_blocks

_PLAIN = {str, int, type(None)}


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
        used, places = distinct(self.places[rows])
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


Table = dict[str, Column]


@dataclass(frozen=True, slots=True)
class _Value:
    """A cell that is not `_PLAIN`. It compares as text, since True equals 1 and a list has no hash."""

    text: str
    value: Any = field(compare=False)

    @classmethod
    def of(cls, cell: object) -> "_Value":
        return cls(json.dumps(cell, default=str) if isinstance(cell, list | dict) else cell_text(cell), cell)


def read_columns(path: str, *headers: Header) -> Table:
    """Where a row lacks a column, that holds None. Read the cells through `texts` or `value_of`."""
    known: dict[str, dict[Any, int]] = defaultdict(lambda: defaultdict(count().__next__))
    places: dict[str, array[int]] = defaultdict(lambda: array("q"))
    rows, all_text = 0, is_delimited(path)
    for block in read_blocks(path, *headers):
        for name, cells in block.items():
            places[name].extend(known[name][None] for _ in range(rows - len(places[name])))
            keys = cells if all_text else (cell if type(cell) in _PLAIN else _Value.of(cell) for cell in cells)
            places[name].fromlist(list(map(known[name].__getitem__, keys)))
        rows += len(cells)
    for name, column in places.items():
        column.extend(known[name][None] for _ in range(rows - len(column)))
    return {name: Column(list(known[name]), np.asarray(places[name])) for name in places}


def texts(column: Column) -> Column:
    """A list becomes JSON text, as it is in a CSV file."""
    return column.renamed(lambda cell: cell.text if isinstance(cell, _Value) else cell_text(cell))


def value_of(cell: object) -> object:
    return cell.value if isinstance(cell, _Value) else from_text(cell) if isinstance(cell, str) else cell


def distinct(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The different keys in order, and each key's place among them. Small keys need no sorting."""
    if keys.max(initial=0) > 4 * len(keys):
        return np.unique(keys, return_inverse=True)
    used = np.bincount(keys) > 0
    return np.flatnonzero(used), (used.cumsum() - 1).take(keys)
