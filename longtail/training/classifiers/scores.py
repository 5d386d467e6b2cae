"""Macro F1 or Pearson's r, for each label and overall, with bootstrap intervals."""

from dataclasses import dataclass

import numpy as np

from longtail.training.classifiers.examples import Task

RESAMPLES = 1000


@dataclass(frozen=True)
class Figure:
    value: float
    low: float  # of the 95% interval
    high: float

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.low:.3f} to {self.high:.3f})"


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
    gold, predicted = gold[:, used], predicted[:, used]
    metric, measure = ("Pearson's r", pearson) if task.kind == "intensity" else ("F1", f1)
    random = np.random.default_rng(0)
    draws = (random.integers(len(gold), size=len(gold)) for _ in range(RESAMPLES))
    values = np.array([measure(gold, predicted), *(measure(gold[rows], predicted[rows]) for rows in draws)])
    by_label = {task.labels[place]: _figure(column) for place, column in zip(used, values.T, strict=True)}
    return Scores(metric, len(gold), _figure(values.mean(axis=1)), by_label)


def f1(gold: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    return 2 * np.logical_and(gold, predicted).sum(axis=0) / np.maximum(gold.sum(axis=0) + predicted.sum(axis=0), 1)


def pearson(gold: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """0 for a column that doesn't vary."""
    left, right = gold - gold.mean(axis=0), predicted - predicted.mean(axis=0)
    return (left * right).sum(axis=0) / np.maximum(np.sqrt((left**2).sum(axis=0) * (right**2).sum(axis=0)), 1e-12)


def _figure(values: np.ndarray) -> Figure:
    return Figure(float(values[0]), *np.percentile(values[1:], [2.5, 97.5]).tolist())
