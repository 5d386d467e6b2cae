"""What known pairs teach about others: a lexicon of stems, and a map from each side into the other's space.

A pair is never judged by what was learned from its own sentences, so a wrong pair cannot confirm itself.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from longtail.mining.matrices import unit_rows, with_weights
from longtail.mining.scoring.coverage import Stems, coverage
from longtail.mining.scoring.surface import BITS, KINDS, Surface
from longtail.mining.vectors import unit

COVERED, MISSED, MAPPED, UNMAPPED = 1.2, 1.9, 14, 15  # weights, as in `evidence`
HALF_TRUSTED = 200  # a map from fewer pairs knows little but their topics
MOST_ANCHORS, PAIRS_AT_ONCE = 2048, 8192


class Sentences(NamedTuple):
    rows: np.ndarray
    surface: Surface
    vectors: np.ndarray
    rarities: np.ndarray  # on their side

    def weighted(self, kind: str) -> sparse.csr_array:
        return with_weights(getattr(self.surface, kind), self.rarities[KINDS.index(kind)])


Both = tuple[Sentences, Sentences]


class Learner:
    def __init__(self, known: Both) -> None:
        self._known, self._maps = known, (_Map(*known), _Map(*known[::-1]))

    def score(self, judged: Both, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """What the known pairs add to the score of `judged[0][rows[n]]` with `judged[1][others[n]]`."""
        left, right = judged
        first, second = (_stems(*side) for side in zip(self._known, judged, (rows, others), strict=True))
        forward = _cosines(self._maps[0].predict(left), right.vectors, rows, others)
        backward = _cosines(left.vectors, self._maps[1].predict(right), rows, others)
        # A map has left out the sentence that it starts from, but leans towards any other that it was taught to reach.
        mapped = np.select(
            [first.known_rows == second.known_rows, first.known_rows < 0, second.known_rows < 0],
            [(forward + backward) / 2, backward, forward],
            np.minimum(forward, backward),
        )
        trust = len(self._known[0].rows) / (len(self._known[0].rows) + HALF_TRUSTED)
        score = trust * (MAPPED * mapped - UNMAPPED * _cosines(left.vectors, right.vectors, rows, others))
        for of, by, side in ((first, second, left), (second, first, right)):
            covered, missed = coverage(of, by, side.rarities[KINDS.index("stems")])
            score += (COVERED * covered - MISSED * missed) / np.sqrt(side.weighted("stems").sum(axis=1)[of.rows] + 10)
        return score


class _Map:
    """Predicts the other side's vectors by kernel ridge regression on meaning and spelling."""

    def __init__(self, anchors: Sentences, goals: Sentences) -> None:
        vectors, targets = anchors.vectors[:MOST_ANCHORS], goals.vectors[:MOST_ANCHORS]
        targets = targets - targets.mean(axis=0)
        grams = unit_rows(anchors.weighted("grams")[:MOST_ANCHORS])
        self._rows, self._used = anchors.rows[:MOST_ANCHORS], np.unique(grams.indices)
        grams = grams[:, self._used]
        similarities = vectors @ vectors.T + (grams @ grams.T).toarray()
        inverse = np.linalg.inv(similarities + np.eye(len(vectors), dtype=np.float32))
        weights = inverse @ targets
        self._of_meaning, self._of_grams = vectors.T @ weights, grams.T @ weights
        self._left_out = targets - weights / np.diag(inverse)[:, None]  # for each anchor, as if it were not one

    def predict(self, judged: Sentences) -> np.ndarray:
        grams = unit_rows(judged.weighted("grams"))[:, self._used]
        predicted = judged.vectors @ self._of_meaning + grams @ self._of_grams
        _, here, there = np.intersect1d(judged.rows, self._rows, return_indices=True)
        predicted[here] = self._left_out[there]
        return unit(predicted)


def _stems(known: Sentences, judged: Sentences, rows: np.ndarray) -> Stems:
    known_rows = np.full(len(judged.rows), -1)
    _, here, there = np.intersect1d(judged.rows, known.rows, return_indices=True)
    known_rows[here] = there
    ones = with_weights(known.surface.stems, np.ones(1 << BITS, np.float32))
    return Stems(ones, judged.surface.stems, rows, known_rows[rows])


def _cosines(left: np.ndarray, right: np.ndarray, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    parts = [slice(start, start + PAIRS_AT_ONCE) for start in range(0, len(rows), PAIRS_AT_ONCE)]
    return np.concatenate([np.einsum("ij,ij->i", left[rows[part]], right[others[part]]) for part in parts])
