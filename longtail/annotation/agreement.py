"""Agreement beyond chance. A figure is None where it is undefined, as when everyone always gave the same label."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations, permutations
from math import isfinite
from typing import Literal, NamedTuple

import numpy as np

from longtail.annotation.votes import Answers, Span
from longtail.errors import UsageError

Scale = Literal["nominal", "ordinal", "interval"]
Marked = tuple[int, Sequence[Sequence[Span]]]  # a text's length, and each annotator's spans in it


class Disagreement(NamedTuple):
    observed: float
    expected: float

    @property
    def alpha(self) -> float | None:
        return 1 - self.observed / self.expected if self.expected > 0 else None


def krippendorff(answers: Answers[str], scale: Scale = "nominal") -> Disagreement:
    """For any number of annotators, with gaps. Items with one vote don't count."""
    units = [list(given.values()) for given in answers.values() if len(given) > 1]
    labels = [label for unit in units for label in unit]
    if len(set(labels)) < 2:
        return Disagreement(0, 0)
    total, sizes = len(labels), np.array([len(unit) for unit in units])
    if scale == "nominal":
        within, overall = np.array([_unequal_pairs(unit) for unit in units]), _unequal_pairs(labels)
    else:
        values = np.array([_number(label, scale) for label in labels])
        if scale == "ordinal":  # the distance between two ranks is that between their middles
            _, rank, counts = np.unique(values, return_inverse=True, return_counts=True)
            values = (counts.cumsum() - counts / 2)[rank]
        unit = np.repeat(np.arange(len(units)), sizes)
        within = 2 * sizes * np.bincount(unit, (values - (np.bincount(unit, values) / sizes)[unit]) ** 2)
        overall = 2 * total * total * values.var()
    return Disagreement(float((within / (sizes - 1)).sum() / total), float(overall / (total * (total - 1))))


def fleiss_kappa(answers: Answers[str]) -> float | None:
    """Only if every item has the same number of votes."""
    units = [list(given.values()) for given in answers.values()]
    size, labels = len(units[0]), [label for unit in units for label in unit]
    if size < 2 or any(len(unit) != size for unit in units):
        return None
    observed = sum(map(_unequal_pairs, units)) / (len(labels) * (size - 1))
    return Disagreement(observed, _unequal_pairs(labels) / len(labels) ** 2).alpha


def cohen_kappas(answers: Answers[str]) -> dict[tuple[str, str], tuple[float, int]]:
    """For each pair of annotators, their kappa and the number of items that they share."""
    tables: dict[tuple[str, str], Counter[tuple[str, str]]] = defaultdict(Counter)
    for given in answers.values():
        for (first, ours), (second, theirs) in combinations(sorted(given.items()), 2):
            tables[first, second][ours, theirs] += 1
    kappas = {pair: (_kappa(table), table.total()) for pair, table in tables.items()}
    return {pair: (kappa, shared) for pair, (kappa, shared) in kappas.items() if kappa is not None}


def unitized(texts: Iterable[Marked]) -> dict[str, Disagreement]:
    """Krippendorff's unitized alpha (2004) for each label, with the texts laid end to end.

    Texts that had different numbers of annotators lie on separate continua, which count by their lengths.
    """
    lengths: Counter[int] = Counter()
    marks: dict[tuple[int, str], list[list[tuple[int, int]]]] = {}
    for length, annotators in texts:
        if (count := len(annotators)) > 1:
            for place, spans in enumerate(annotators):
                for start, end, label in spans:
                    units = marks.setdefault((count, label), [[] for _ in annotators])
                    units[place].append((lengths[count] + start, lengths[count] + end))
            lengths[count] += length
    sums: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(2))
    for (count, label), units in marks.items():
        disagreement = _unitized([_without_overlaps(own) for own in units], lengths[count])
        sums[label] += np.array(disagreement) * (lengths[count] / lengths.total()) ** 2
    return {label: Disagreement(*sums[label].tolist()) for label in sorted(sums)}


def joint(parts: Iterable[Disagreement]) -> Disagreement:
    return Disagreement(*map(sum, zip(Disagreement(0, 0), *parts, strict=True)))


def _unitized(annotators: list[np.ndarray], length: int) -> Disagreement:
    observed = sum(_distance(ours, theirs) for ours, theirs in permutations(annotators, 2))
    sizes = np.concatenate([units[:, 1] - units[:, 0] for units in annotators])
    gaps = np.sort(np.concatenate([np.append(own[:, 0], length) - np.append(0, own[:, 1]) for own in annotators]))
    # The number of places where each unit would fit inside a gap.
    first = np.searchsorted(gaps, sizes)
    places = np.append(gaps[::-1].cumsum()[::-1], 0)[first] - (sizes - 1) * (len(gaps) - first)
    chance = (len(sizes) - 1) / 3 * (2 * sizes**3 - 3 * sizes**2 + sizes) + sizes**2 * places
    count, cells = len(annotators), len(annotators) * length
    expected = 2 / length * chance.sum() / (cells * (cells - 1) - (sizes * (sizes - 1)).sum())
    return Disagreement(observed / (count * (count - 1) * length**2), expected)


def _distance(ours: np.ndarray, theirs: np.ndarray) -> float:
    """Overlapping units differ by their ends. One that meets no other counts for both orders of the pair."""
    firsts, lasts = np.searchsorted(theirs[:, 1], ours[:, 0], "right"), np.searchsorted(theirs[:, 0], ours[:, 1])
    return sum(
        ((theirs[first:last] - unit) ** 2).sum() if first < last else 2 * (unit[1] - unit[0]) ** 2
        for unit, first, last in zip(ours, firsts, lasts, strict=True)
    )


def _without_overlaps(units: list[tuple[int, int]]) -> np.ndarray:
    merged: list[list[int]] = []
    for start, end in sorted(units):
        if merged and start < merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], end)
        else:
            merged.append([start, end])
    return np.array(merged, float).reshape(-1, 2)


def _kappa(table: Counter[tuple[str, str]]) -> float | None:
    ours, theirs = Counter[str](), Counter[str]()
    for (first, second), count in table.items():
        ours[first] += count
        theirs[second] += count
    total = table.total()
    unequal = sum(count for (first, second), count in table.items() if first != second)
    return Disagreement(unequal * total, total**2 - sum(ours[label] * theirs[label] for label in ours)).alpha


def _unequal_pairs(labels: list[str]) -> int:
    return len(labels) ** 2 - sum(count**2 for count in Counter(labels).values())


def _number(label: str, scale: Scale) -> float:
    try:
        if isfinite(float(label)):
            return float(label)
    except ValueError:
        pass
    raise UsageError(f"The label {label!r} is no number, which an {scale} scale needs: use --scale nominal.")
