"""Learns from the voters' held-out scores how those become probabilities, and those labels."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from longtail.training.classifiers.components import Vote, decide
from longtail.training.classifiers.scores import f1

LEAST_WEIGHT = 0.05  # on a few rows, held-out scores can point the wrong way by chance
CLASS_WEIGHT_POWERS = (0.5, 0.25, 0.75, 0, 1)  # the first wins a tie


def fit_vote(scores: np.ndarray, present: np.ndarray) -> Vote:
    """The voters' shares are learned over all labels together, since a rare label has too few rows for that."""
    centre, spread = scores.mean(axis=0), np.maximum(scores.std(axis=0), 1e-6)
    standard = (scores - centre) / spread
    odds = np.log((present.sum(axis=0) + 0.5) / ((~present).sum(axis=0) + 0.5))
    pooled = np.dstack([standard, np.broadcast_to(odds, present.shape)]).reshape(present.size, -1)
    shares = _logistic(pooled, present.ravel())[0][:-1]
    shares /= shares.sum()
    fits = [_logistic((standard[:, at] @ shares)[:, None], label) for at, label in enumerate(present.T)]
    weights = np.array([slope * shares for slope, _ in fits]) / spread
    return Vote(weights, np.array([bias for _, bias in fits]) - (weights * centre).sum(axis=1))


def fit_thresholds(chances: np.ndarray, present: np.ndarray, exclusive: bool) -> np.ndarray:
    """What each label's probability is held against, for the best macro F1."""
    if not exclusive:
        return np.array([_best_threshold(*label) for label in zip(chances.T, present.T, strict=True)])
    shares = (present.sum(axis=0) + 1) / (len(present) + 1)
    options = [shares**power for power in CLASS_WEIGHT_POWERS]
    return max(options, key=lambda thresholds: f1(present, decide(chances, thresholds, exclusive)).mean())


def _best_threshold(chances: np.ndarray, present: np.ndarray) -> float:
    """A row counts half by its label and half by its probability, which steadies a rare label's threshold."""
    if not present.any():
        return 0.5
    order = np.argsort(-chances)
    hits = np.cumsum((present + chances)[order] / 2)
    best = (hits / (np.arange(1, len(hits) + 1) + hits[-1])).argmax()
    return float(np.append(chances[order], 0)[best : best + 2].mean())


def _logistic(features: np.ndarray, label: np.ndarray) -> tuple[np.ndarray, float]:
    if label.all() or not label.any():
        return np.full(features.shape[1], LEAST_WEIGHT), (1 if label.any() else -1) * np.log(2 * len(label) + 1)
    model = LogisticRegression(C=10).fit(features, label)
    return np.maximum(model.coef_[0], LEAST_WEIGHT), model.intercept_[0]
