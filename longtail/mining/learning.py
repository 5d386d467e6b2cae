"""What known pairs teach about others: a lexicon of stems, and a map from each side into the other's space.

A pair is never judged by what was learned from its own sentences, so a wrong pair cannot confirm itself.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from longtail.mining.coverage import Stems, coverage
from longtail.mining.surface import BITS, KINDS, Surface, unit_rows, weigh
from longtail.mining.vectors import unit

COVERED, MISSED, MAPPED, UNMAPPED = 1.2, 1.9, 14, 15  # weights, as in `evidence`
HALF_TRUSTED = 200  # a map from fewer pairs knows little but their topics
MOST_ANCHORS, PAIRS_AT_ONCE = 2048, 8192
SEED = -1  # the row of a sentence that is on neither side


class Sentences(NamedTuple):
    rows: np.ndarray
    surface: Surface
    vectors: np.ndarray
    rarities: np.ndarray  # on their side

    def weighted(self, kind: str) -> sparse.csr_array:
        return weigh(self.surface.items[kind], self.rarities[KINDS.index(kind)])


Both = tuple[Sentences, Sentences]


def learned_score(known: Both, judged: Both, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """What the pairs in `known` add to the score of `judged[0][rows[n]]` with `judged[1][others[n]]`."""
    left, right = judged
    first, second = (_stems(*side) for side in zip(known, judged, (rows, others), strict=True))
    forward = _cosines(_translate(*known, left), right.vectors, rows, others)
    backward = _cosines(left.vectors, _translate(*known[::-1], right), rows, others)
    # A map has left out the sentence that it starts from, but leans towards any other that it was taught to reach.
    mapped = np.select(
        [first.known_rows == second.known_rows, first.known_rows < 0, second.known_rows < 0],
        [(forward + backward) / 2, backward, forward],
        np.minimum(forward, backward),
    )
    trust = len(known[0].rows) / (len(known[0].rows) + HALF_TRUSTED)
    score = trust * (MAPPED * mapped - UNMAPPED * _cosines(left.vectors, right.vectors, rows, others))
    for of, by, side in ((first, second, left), (second, first, right)):
        covered, missed = coverage(of, by, side.rarities[KINDS.index("stems")])
        score += (COVERED * covered - MISSED * missed) / np.sqrt(side.weighted("stems").sum(axis=1)[of.rows] + 10)
    return score


def _stems(known: Sentences, judged: Sentences, rows: np.ndarray) -> Stems:
    known_rows = np.full(len(judged.rows), -1)
    _, here, there = np.intersect1d(judged.rows, known.rows, return_indices=True)
    known_rows[here] = there
    ones = weigh(known.surface.items["stems"], np.ones(1 << BITS, np.float32))
    return Stems(ones, judged.surface.items["stems"], rows, known_rows[rows])


def _translate(anchors: Sentences, goals: Sentences, judged: Sentences) -> np.ndarray:
    """Predict the other side's vectors by kernel ridge regression on meaning and spelling."""
    vectors, targets = anchors.vectors[:MOST_ANCHORS], goals.vectors[:MOST_ANCHORS]
    targets = targets - targets.mean(axis=0)
    grams = unit_rows(anchors.weighted("grams")[:MOST_ANCHORS])
    used = np.unique(grams.indices)
    grams, judged_grams = grams[:, used], unit_rows(judged.weighted("grams"))[:, used]
    inverse = np.linalg.inv(vectors @ vectors.T + (grams @ grams.T).toarray() + np.eye(len(vectors), dtype=np.float32))
    weights = inverse @ targets
    predicted = judged.vectors @ (vectors.T @ weights) + judged_grams @ (grams.T @ weights)
    _, here, there = np.intersect1d(judged.rows, anchors.rows[:MOST_ANCHORS], return_indices=True)
    predicted[here] = targets[there] - weights[there] / np.diag(inverse)[there, None]  # as if each were left out
    return unit(predicted)


def _cosines(left: np.ndarray, right: np.ndarray, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    parts = [slice(start, start + PAIRS_AT_ONCE) for start in range(0, len(rows), PAIRS_AT_ONCE)]
    return np.concatenate([np.einsum("ij,ij->i", left[rows[part]], right[others[part]]) for part in parts])
