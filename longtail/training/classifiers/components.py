"""The arrays that a trained classifier is made of. Applying them needs no scikit-learn."""

from typing import NamedTuple

import numpy as np
from scipy import sparse


class LinearModel(NamedTuple):
    weights: np.ndarray  # a column for each label
    bias: np.ndarray

    def __call__(self, features: np.ndarray | sparse.csr_array) -> np.ndarray:
        return features @ self.weights + self.bias


class GramScale(NamedTuple):
    """TF-IDF over the n-grams that training met more than once."""

    columns: np.ndarray
    rarities: np.ndarray  # inverse document frequencies; saved classifiers have this name
    usual: np.ndarray  # the share of known n-grams that nearly all training texts reach

    def __call__(self, counts: sparse.csr_array) -> sparse.csr_array:
        known = counts[:, self.columns]
        weighted = known.multiply(self.rarities).tocsr()
        unknown = np.maximum(counts.power(2).sum(axis=1) - known.power(2).sum(axis=1), 0)
        lengths = np.sqrt(weighted.power(2).sum(axis=1) + unknown * self.rarities.max(initial=1) ** 2)
        return weighted.multiply(1 / np.maximum(lengths, 1e-6)[:, None]).tocsr()

    def familiarity(self, scaled: sparse.csr_array) -> np.ndarray:
        """1 for a text like those of training, and near 0 for one in another language."""
        return np.minimum(scaled.power(2).sum(axis=1) / self.usual, 1) ** 2


class Vote(NamedTuple):
    weights: np.ndarray  # by label and voter
    bias: np.ndarray

    def __call__(self, scores: np.ndarray, exclusive: bool) -> np.ndarray:
        """Probabilities, from scores by row, label and voter."""
        chances = np.exp(-np.logaddexp(0, -(scores * self.weights).sum(axis=2) - self.bias)) + 1e-12
        return chances / chances.sum(axis=1, keepdims=True) if exclusive else chances


def decide(chances: np.ndarray, thresholds: np.ndarray, exclusive: bool) -> np.ndarray:
    if exclusive:
        return np.eye(len(thresholds), dtype=bool)[(chances / thresholds).argmax(axis=1)]
    return chances >= thresholds
