"""Calibrates a line network, and measures it on labelled lines."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from longtail.filters.quality.network import Network, clean_odds
from longtail.training.lines.examples import CLEAN, JUNK, Example, to_columns


@dataclass(frozen=True)
class Figures:
    """At a threshold of 0.5. The calibration error is the expected one, over ten bins of equal width."""

    lines: int
    junk_share: float
    junk_f1: float
    clean_f1: float
    calibration_error: float
    clean_text_kept: float
    junk_text_removed: float
    category_accuracy: float  # among the junk lines that were found


def calibrate(network: Network, examples: Sequence[Example]) -> Network:
    """Platt scaling by Newton's method, drawn towards no change where the examples are few."""
    columns = to_columns(examples)
    odds = clean_odds(network.logits(columns.texts, columns.documents))
    inputs, clean = np.column_stack([odds, np.ones_like(odds)]), columns.labels == CLEAN
    unchanged = np.array([1.0, 0.0])
    scaling, pull = np.zeros(2), 5
    for _ in range(25):
        predicted = 1 / (1 + np.exp(-(inputs @ scaling).clip(-30, 30)))
        slope = inputs.T @ (columns.weights * (predicted - clean)) + pull * (scaling - unchanged)
        curvature = inputs.T * (columns.weights * predicted * (1 - predicted)) @ inputs + pull * np.eye(2)
        scaling -= np.linalg.solve(curvature, slope)
    return replace(network, calibration=scaling.astype(np.float32))


def measure(network: Network, examples: Sequence[Example], extracted: bool = False) -> Figures:
    columns = to_columns(examples)
    labelled = columns.weights > 0
    predicted = network.predict(columns.texts, columns.documents, extracted)
    quality, categories = (column[labelled] for column in predicted)
    labels = columns.labels[labelled]
    sizes = np.array([len(text) for text in columns.texts.filter(labelled).to_pylist()])
    junk, cut = labels != CLEAN, quality < 0.5
    named = junk & cut & (labels != JUNK)
    return Figures(
        lines=len(labels),
        junk_share=_ratio(junk.sum(), len(labels)),
        junk_f1=_ratio(2 * (junk & cut).sum(), junk.sum() + cut.sum()),
        clean_f1=_ratio(2 * (~junk & ~cut).sum(), (~junk).sum() + (~cut).sum()),
        calibration_error=_ratio(
            np.abs(np.bincount((quality * 9.999).astype(int), quality - ~junk)).sum(), len(labels)
        ),
        clean_text_kept=_ratio(sizes[~junk & ~cut].sum(), sizes[~junk].sum()),
        junk_text_removed=_ratio(sizes[junk & cut].sum(), sizes[junk].sum()),
        category_accuracy=_ratio((categories == labels)[named].sum(), named.sum()),
    )


def _ratio(part: float, whole: float) -> float:
    return round(float(part / whole), 4) if whole else 0.0
