"""Aligns the sentences of two versions of a page, in order, with several on a side where a translator split or joined.

Each step of an alignment has a likelihood ratio against chance. Summing over all alignments gives each step's
probability, and comparing with chance alone tells whether the pages are translations at all.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp, softmax

from longtail.kernels import kernel
from longtail.mining.surface import KINDS, Surface, unit_rows, weigh

MOST_CELLS = 2_250_000  # sentences on one side times those on the other
# How many sentences a step takes from each side, and how common it is.
STEPS = {(1, 1): 0.8, (1, 0): 0.02, (0, 1): 0.02, (1, 2): 0.06, (2, 1): 0.06, (2, 2): 0.01, (1, 3): 0.01, (3, 1): 0.01}
STEPS |= dict.fromkeys([(2, 3), (3, 2), (1, 4), (4, 1)], 0.0025)
SPELLING = 0.6  # against 1 for meaning
LENGTH_DEVIATION = 0.16
CONTRASTS = (2.0, 3.0, 4.5, 7.0)  # how many deviations above chance an encoder may put translations
SIGNAL_SPREAD = 0.3
USUAL_DEVIATION = (0.09, 16)  # of unrelated sentences' similarity, and its worth in cells
LOG_ODDS_OF_PAGES = 0.0


class Step(NamedTuple):
    left: range
    right: range
    probability: float


class Text(NamedTuple):
    surface: Surface
    vectors: np.ndarray  # centred


def align(left: Text, right: Text, rarities: np.ndarray) -> list[Step]:
    """The most probable alignment. A sentence with no translation is a step with an empty range."""
    shapes = np.array(list(STEPS))
    heights, fit = _evidence(left, right, rarities, shapes)
    priors = np.log(np.array(list(STEPS.values()), np.float32))[:, None, None]
    paired = (shapes.min(axis=1) > 0)[:, None, None]
    sizes = (shapes.sum(axis=1) / 2).astype(np.float32)[:, None, None]

    def weights(contrast: float) -> np.ndarray:
        return np.float32(priors + paired * (sizes**POWER * _log_ratio(heights, contrast) + fit))

    chance = _sum_paths(np.ascontiguousarray(np.broadcast_to(priors, heights.shape)), shapes)[-1, -1]
    totals = [_sum_paths(weights(contrast), shapes)[-1, -1] for contrast in CONTRASTS]
    translated = softmax([logsumexp(totals) - np.log(len(totals)) + LOG_ODDS_OF_PAGES, chance])[0]
    best = weights(CONTRASTS[int(np.argmax(totals))])
    chances = _step_probabilities(best, shapes)
    return [
        Step(range(row - down, row), range(column - across, column), float(translated * chances[kind, row, column]))
        for kind, row, column in _best_path(chances * sizes, shapes)[::-1].tolist()
        for down, across in [shapes[kind].tolist()]
    ]


POWER = 0.5


def _log_ratio(heights: np.ndarray, contrast: float) -> np.ndarray:
    spread = np.hypot(1, SIGNAL_SPREAD * contrast)
    capped = np.clip(heights, -1, contrast + 3 * spread)
    return (capped**2 - (np.minimum(capped - contrast, 0) / spread) ** 2) / 2 / TEMPER - np.log(spread)


TEMPER = 2.0


def _evidence(left: Text, right: Text, rarities: np.ndarray, shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each kind of step ending in each cell: its similarity in deviations above chance, and its lengths' fit."""
    rarity = rarities[:, KINDS.index("grams")].min(axis=0)
    grams = [unit_rows(weigh(text.surface.items["grams"], rarity)) for text in (left, right)]
    lengths = [np.exp(text.surface.log_length) for text in (left, right)]
    vectors = left.vectors, right.vectors

    def products(first: int, second: int) -> np.ndarray:
        return vectors[first] @ vectors[second].T + SPELLING * (grams[first] @ grams[second].T).toarray()

    # Several sentences stand for the sum of their vectors, the longer counting more.
    shares = [length**SHARE for length in lengths]
    cross, *own = (products(a, b) * np.outer(shares[a], shares[b]) for a, b in ((0, 1), (0, 0), (1, 1)))
    heights, fit = np.zeros((2, len(shapes), len(cross) + 1, cross.shape[1] + 1), np.float32)
    usual_ratio = np.clip(np.log(lengths[0].sum() / lengths[1].sum()), -0.2, 0.2)
    for kind, (down, across) in enumerate(shapes):
        if not 0 < down <= len(cross) or not 0 < across <= cross.shape[1]:
            continue
        norms = [np.sqrt(np.diag(_windows(side, n, n)) + 1e-6) for side, n in zip(own, (down, across), strict=True)]
        similarity = _windows(cross, down, across) / np.outer(*norms) * (1 + SPELLING)
        if kind == 0:
            level, deviation = _chance(similarity)
        heights[kind, down:, across:] = (similarity - level) / deviation
        spans = [np.convolve(side, np.ones(n), "valid") for side, n in zip(lengths, (down, across), strict=True)]
        misfit = (np.subtract.outer(*map(np.log, spans)) - usual_ratio) / LENGTH_DEVIATION
        fit[kind, down:, across:] = 1 - 2.5 * np.log1p(misfit**2 / 4)  # Student's t, against a far wider spread
    return heights, fit


SHARE = 0.5


def _chance(similarity: np.ndarray) -> tuple[float, float]:
    """The mean and deviation of unrelated sentences' similarity: all cells but each row's and column's best."""
    rest = similarity[(similarity < similarity.max(axis=0)) & (similarity < similarity.max(axis=1, keepdims=True))]
    usual, worth = USUAL_DEVIATION
    level = rest.sum() / (len(rest) + 1)
    return level, np.sqrt((((rest - level) ** 2).sum() + worth * usual**2) / (len(rest) + worth))


def _windows(matrix: np.ndarray, down: int, across: int) -> np.ndarray:
    rows = sum(matrix[shift : len(matrix) - down + 1 + shift] for shift in range(down))
    return sum(rows[:, shift : matrix.shape[1] - across + 1 + shift] for shift in range(across))


def _step_probabilities(weights: np.ndarray, shapes: np.ndarray) -> np.ndarray:
    before, mirrored = _sum_paths(weights, shapes), np.zeros_like(weights)
    rows, columns = before.shape
    for kind, (down, across) in enumerate(shapes):
        mirrored[kind, down:, across:] = weights[kind, down:, across:][::-1, ::-1]
    after, chances = _sum_paths(mirrored, shapes)[::-1, ::-1] - before[-1, -1], np.zeros_like(weights)
    for kind, (down, across) in enumerate(shapes):
        start = before[: max(rows - down, 0), : max(columns - across, 0)]
        chances[kind, down:, across:] = np.exp(start + (weights[kind] + after)[down:, across:]).clip(max=1)
    return chances


@kernel
def _sum_paths(weights: np.ndarray, shapes: np.ndarray) -> np.ndarray:
    """The log of the total weight of all alignments that end in each cell."""
    totals, ways = np.zeros((weights.shape[1], weights.shape[2])), np.empty(len(shapes))
    for row in range(totals.shape[0]):
        for column in range(int(row == 0), totals.shape[1]):
            best, total = -1e30, 0.0
            for kind in range(len(shapes)):
                up, back = row - shapes[kind, 0], column - shapes[kind, 1]
                ways[kind] = totals[up, back] + weights[kind, row, column] if min(up, back) >= 0 else -1e30
                best = max(best, ways[kind])
            for way in ways:
                total += np.exp(way - best) if way > best - 20 else 0.0
            totals[row, column] = best + np.log(total)
    return totals


@kernel
def _best_path(gains: np.ndarray, shapes: np.ndarray) -> np.ndarray:
    """Each step's kind and last cell, from the end backwards."""
    _, rows, columns = gains.shape
    totals, kinds = np.full((rows, columns), -1.0), np.zeros((rows, columns), np.int8)
    totals[0, 0] = 0
    for row in range(rows):
        for column in range(columns):
            for kind in range(len(shapes)):
                up, back = row - shapes[kind, 0], column - shapes[kind, 1]
                if min(up, back) >= 0 and totals[up, back] + gains[kind, row, column] > totals[row, column]:
                    totals[row, column], kinds[row, column] = totals[up, back] + gains[kind, row, column], kind
    path, count, row, column = np.empty((rows + columns, 3), np.int64), 0, rows - 1, columns - 1
    while row or column:
        path[count, 0], path[count, 1], path[count, 2] = kinds[row, column], row, column
        row, column = row - shapes[path[count, 0], 0], column - shapes[path[count, 0], 1]
        count += 1
    return path[:count]
