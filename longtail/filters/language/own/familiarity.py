"""Is a text's best language its own, or only the nearest to one that the model lacks?

A logistic regression decides. `scripts/fit_familiarity.py` fits it on a model that lacks some languages.
"""

from typing import NamedTuple

import numpy as np

# For each clue a weight, and a second one that grows with the length of the text.
WEIGHTS = np.array([[3.73, 1.3, 1.02, 0.26, 1.48, -0.2, 0.08], [6.79, -3.38, -0.49, -1.15, -0.81, 1.19, -0.31]])
GREATEST_LEAD = 8.0


class Clues(NamedTuple):
    words: np.ndarray
    misfit: np.ndarray  # the best language's cost per word
    lead: np.ndarray  # per word, over the last candidate
    size: np.ndarray  # of the best language's training text: with little, some misfit is normal
    prior: np.ndarray
    names: np.ndarray  # the share of capitalised words

    @classmethod
    def gather(cls, costs: np.ndarray, counts: np.ndarray, letters: np.ndarray, prior: np.ndarray) -> "Clues":
        words, plain = np.maximum(counts, 1).T
        lead = np.minimum((costs[:, -1] - np.where(np.isinf(costs[:, 0]), 0, costs[:, 0])) / words, GREATEST_LEAD)
        misfit = np.minimum(costs[:, 0] / words, GREATEST_LEAD)
        return cls(words, misfit, lead, np.log(letters / 100_000), prior, 2 * (1 - words / plain))

    def features(self) -> np.ndarray:
        plain = np.stack([np.ones(len(self.words)), *self[1:], self.names * self.prior], axis=1)
        return np.hstack([plain, plain * (self.words / (self.words + 8))[:, None]])

    def familiarity(self) -> np.ndarray:
        return 1 / (1 + np.exp(-(self.features() * WEIGHTS.ravel()).sum(axis=1)))
