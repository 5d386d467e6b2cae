"""Macro F1 or Pearson's r, for each label and overall, with bootstrap intervals."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from longtail.training.classifiers.examples import Task

RESAMPLES, RESAMPLES_AT_ONCE = 1000, 50


@dataclass(frozen=True)
class Figure:
    value: float
    low: float  # of the 95% interval
    high: float

    def __str__(self) -> str:
        return f"{self.value:z.3f} ({self.low:z.3f} to {self.high:z.3f})"


@dataclass(frozen=True)
class Scores:
    metric: str
    rows: int
    macro: Figure
    labels: dict[str, Figure]
    proxy: bool = False  # the labels that it is scored against are not all from people


def score(task: Task, gold: np.ndarray, predicted: np.ndarray) -> Scores:
    """A label that neither side ever gives has no score, and stays out of the mean."""
    used = np.flatnonzero((gold + predicted).any(axis=0)).tolist() or list(range(len(task.labels)))
    left, right = gold[:, used].astype(float), predicted[:, used].astype(float)
    metric, measure = ("Pearson's r", _pearson) if task.kind == "intensity" else ("F1", _f1)
    terms = [left, right, left * right] + ([left**2, right**2] if measure is _pearson else [])
    values = np.vstack([measure(*(shares @ term for term in terms)) for shares in _samples(len(gold))])
    by_label = {task.labels[place]: _figure(column) for place, column in zip(used, values.T, strict=True)}
    return Scores(metric, len(gold), _figure(values.mean(axis=1)), by_label)


def f1(gold: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    return _f1(gold.mean(axis=0), predicted.mean(axis=0), (gold & predicted).mean(axis=0))


def _samples(rows: int) -> Iterator[np.ndarray]:
    """Each row's share in the table as it is, and then in each bootstrap sample."""
    yield np.full((1, rows), 1 / rows)
    random = np.random.default_rng(0)
    for _ in range(RESAMPLES // RESAMPLES_AT_ONCE):
        draws = (random.integers(rows, size=rows) for _ in range(RESAMPLES_AT_ONCE))
        yield np.array([np.bincount(draw, minlength=rows) for draw in draws]) / rows


def _f1(*means: np.ndarray) -> np.ndarray:
    gold, predicted, both = means
    return 2 * both / np.maximum(gold + predicted, 1e-12)


def _pearson(*means: np.ndarray) -> np.ndarray:
    """0 for a column that doesn't vary."""
    gold, predicted, product, gold_square, predicted_square = means
    spreads = np.array([gold_square - gold**2, predicted_square - predicted**2])
    return (product - gold * predicted) / np.sqrt(np.where(spreads > 1e-10, spreads, np.inf).prod(axis=0))


def _figure(values: np.ndarray) -> Figure:
    return Figure(float(values[0]), *np.percentile(values[1:], [2.5, 97.5]).tolist())
