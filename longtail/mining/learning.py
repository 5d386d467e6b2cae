"""What known pairs teach about others: a lexicon of stems, and a map from each side into the other's space.

A pair is never judged by what was learned from its own sentences, so a wrong pair cannot confirm itself.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from longtail.mining.surface import KINDS, PAIRS_AT_ONCE, Surface, row_dots, unit_rows, weigh
from longtail.mining.vectors import unit

COVERED, COVERABLE, MAPPED, UNMAPPED = 14, 7, 14, 4  # weights, as in `evidence`
FOLDS = 8
WEAKEST_LINK, STRONGEST_LINK = 0.15, 0.7
MOST_ANCHORS = 2048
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
    mapped = _cosines(_translate(*known, left), right.vectors, rows, others)
    mapped += _cosines(left.vectors, _translate(*known[::-1], right), rows, others)
    score = MAPPED * mapped / 2 - UNMAPPED * _cosines(left.vectors, right.vectors, rows, others)

    stems = [side.surface.items["stems"] for side in known]
    known_folds = np.where(known[0].rows == SEED, FOLDS, known[0].rows % FOLDS)
    for fold in range(FOLDS):
        here = np.flatnonzero(left.rows[rows] % FOLDS == fold)
        lexicon = associate(*(side[np.flatnonzero(known_folds != fold)] for side in stems))
        score[here] += _coverage(lexicon, left, right, rows[here], others[here])
        score[here] += _coverage(lexicon.T.tocsr(), right, left, others[here], rows[here])
    return score


def associate(left: sparse.csr_array, right: sparse.csr_array) -> sparse.csr_array:
    """How strongly each item goes with each of the other side: Dice's coefficient, less chance and a lone meeting."""
    together = (left.T @ right).tocoo()
    first, second = left.sum(axis=0)[together.row], right.sum(axis=0)[together.col]
    strength = 2 * (together.data - 0.5 - first * second / max(left.shape[0], 1)) / (first + second + 1)
    strong = strength > WEAKEST_LINK
    return sparse.csr_array((strength[strong], (together.row[strong], together.col[strong])), together.shape)


def _coverage(
    lexicon: sparse.csr_array, of: Sentences, to: Sentences, rows: np.ndarray, others: np.ndarray
) -> np.ndarray:
    """The share of one sentence's stems that the other accounts for, less the share that the lexicon knows at all."""
    distinct, places = np.unique(rows, return_inverse=True)
    expected = of.surface.items["stems"][distinct] @ lexicon
    expected.data = np.minimum(expected.data, STRONGEST_LINK)
    stems = to.weighted("stems")[others]
    best = np.zeros(lexicon.shape[1], np.float32)
    np.maximum.at(best, lexicon.indices, np.minimum(lexicon.data, STRONGEST_LINK))
    covered = row_dots(expected, stems, places, np.arange(len(others)))
    return (COVERED * covered - COVERABLE * (stems @ best)) / (stems.sum(axis=1) + 10)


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
