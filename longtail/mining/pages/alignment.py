"""Aligns the sentences of two versions of a page, in order, with several on a side where a translator split or joined.

Each step of an alignment has a likelihood ratio against chance. Summing over all alignments gives each step's
probability, and comparing with chance alone tells whether the pages are translations at all.
"""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import sparse
from scipy.special import expit, logit, logsumexp

from longtail.mining.matrices import unit_rows, with_weights
from longtail.mining.pages.paths import best_path, step_probabilities, sum_paths
from longtail.mining.scoring.evidence import Comparison
from longtail.mining.scoring.surface import KINDS, Surface

MOST_CELLS = 1_500_000  # sentences on one side times those on the other
# How many sentences a step takes from each side, and how common it is.
STEPS = {(1, 1): 0.8, (1, 0): 0.02, (0, 1): 0.02, (1, 2): 0.06, (2, 1): 0.06, (2, 2): 0.01, (1, 3): 0.01, (3, 1): 0.01}
STEPS |= dict.fromkeys([(2, 3), (3, 2), (1, 4), (4, 1)], 0.0025)
SHAPES = np.array(list(STEPS))
PRIORS = np.log(list(STEPS.values()), dtype=np.float32)[:, None, None]
PAIRED = SHAPES.min(axis=1) > 0

SPELLING = 0.6  # against 1 for meaning
FORM = 1.3  # against 1 in mining, where other evidence says much the same
LENGTH_DEVIATION = 0.13
USUAL_DEVIATION = (0.09, 16)  # of unrelated sentences' similarity, and its worth in cells
CONTRASTS = (2.5, 3.5, 5.0, 7.0)  # how many deviations above chance an encoder may put translations
SHARES = (1, 0.3, 0.05)  # of a page that may be translated
LOG_ODDS_OF_PAGES, BEYOND_DOUBT = -1.0, 8
SOFTENING = 0.6  # the neighbours of a right step share its sentences, so they are far likelier than chance
WORTH_GIVING = 0.45  # a step raises the expected F1 if it is at least this likely


class Step(NamedTuple):
    left: range
    right: range
    probability: float


class Text(NamedTuple):
    sentences: Sequence[str]
    vectors: np.ndarray  # corrected


def align(left: Text, right: Text, rarities: np.ndarray, timing: np.ndarray | float = 0) -> list[Step]:
    """The alignment with the most steps likely to be right. A sentence with no translation has an empty range."""
    heights, amounts, fit = _evidence(left, right, rarities)
    fit += timing  # of subtitles, as a log likelihood ratio for each step
    chance = sum_paths(PRIORS + np.zeros_like(heights), SHAPES)[-1, -1]
    totals: dict[tuple[float, float], float] = {}
    for share, contrast in product(SHARES, CONTRASTS):
        if contrast == CONTRASTS[0] and totals and max(totals.values()) - chance > BEYOND_DOUBT:
            break
        ratios = _partly(amounts * _log_ratio(heights, contrast) + fit, share)
        totals[share, contrast] = sum_paths(PRIORS + ratios, SHAPES)[-1, -1] + np.log(share)
    translated = expit(logsumexp(list(totals.values())) - np.log(len(CONTRASTS)) - chance + LOG_ODDS_OF_PAGES)

    share, contrast = max(totals, key=totals.__getitem__)
    related = amounts * _log_ratio(heights, contrast) + fit
    ratios = _partly(related, share)
    likely = np.nonzero((step_probabilities(PRIORS + SOFTENING * ratios, SHAPES) > 0.001) & PAIRED[:, None, None])
    weights = PRIORS + np.where(PAIRED[:, None, None], np.float32(-100), np.zeros_like(ratios))
    weights[likely] = PRIORS.ravel()[likely[0]] + SOFTENING * ratios[likely] + _form(left, right, rarities, *likely)
    chances = step_probabilities(weights, SHAPES)
    chances[1], chances[2] = chances[1].sum(axis=1, keepdims=True), chances[2].sum(axis=0)  # skipped, wherever

    gains = (np.where(PAIRED, 1, 0.5)[:, None, None] * chances - WORTH_GIVING).astype(np.float32)
    kinds, rows, columns = path = tuple(best_path(gains, SHAPES)[::-1].T)
    probability, pairs = np.minimum(chances[path], 1), PAIRED[kinds]
    probability[pairs] *= translated * _are_related(related[path][pairs], share)
    return [
        Step(range(row - down, row), range(column - across, column), float(sure))
        for (down, across), row, column, sure in zip(SHAPES[kinds], rows, columns, probability, strict=True)
    ]


def _partly(log_ratios: np.ndarray, share: float) -> np.ndarray:
    """If only this share of the steps are translations, the others are no evidence against the pages."""
    return log_ratios if share == 1 else np.logaddexp(log_ratios + math.log(share), math.log(1 - share))


def _log_ratio(heights: np.ndarray, contrast: float) -> np.ndarray:
    """Of two normal distributions, halved because unrelated sentences on one topic have a heavier tail."""
    spread = math.hypot(1, 0.3 * contrast)
    capped = np.clip(heights, -1, contrast + 3 * spread)
    return (capped**2 - (np.minimum(capped - contrast, 0) / spread) ** 2) / 4 - math.log(spread)


def _are_related(log_ratios: np.ndarray, most: float) -> np.ndarray:
    """A step may also join sentences that merely stand in the same place, where a passage was rewritten."""
    share = min(0.5, most)
    for _ in range(20):
        related = expit(log_ratios + logit(share))
        share = min((related.sum() + 1) / (len(related) + 2), most)
    return related


def _evidence(left: Text, right: Text, rarities: np.ndarray) -> np.ndarray:
    """For each step: its similarity in deviations above chance, how much that counts, and how its lengths fit."""
    surfaces, vectors = [Surface(text.sentences) for text in (left, right)], (left.vectors, right.vectors)
    rarity = rarities[:, KINDS.index("grams")].min(axis=0)
    grams = [unit_rows(with_weights(surface.grams, rarity)) for surface in surfaces]
    lengths = [np.exp(surface.log_length) for surface in surfaces]

    # Several sentences stand for their sum, the longer counting more.
    cross = (vectors[0] @ vectors[1].T + SPELLING * (grams[0] @ grams[1].T).toarray()) * np.sqrt(np.outer(*lengths))
    own = list(map(_run_norms, vectors, grams, lengths))
    heights, amounts, fit = evidence = np.zeros((3, len(SHAPES), len(cross) + 1, cross.shape[1] + 1), np.float32)
    usual_ratio = np.clip(np.log(lengths[0].sum() / lengths[1].sum()), -0.2, 0.2)
    for kind, shape in enumerate(SHAPES):
        if not PAIRED[kind] or (shape > cross.shape).any():
            continue
        cells = kind, slice(shape[0], None), slice(shape[1], None)
        norms = [side[n] for side, n in zip(own, shape, strict=True)]
        similarity = _windows(cross, *shape) / np.outer(*norms) * (1 + SPELLING)
        if kind == 0:
            level, deviation = _chance(similarity)
        heights[cells] = (similarity - level) / deviation
        spans = [sliding_window_view(side, n) for side, n in zip(lengths, shape, strict=True)]
        # Two sentences of one length count as two, but a fragment adds little.
        amounts[cells] = (np.add.outer(*(span.sum(1) ** 2 / (span**2).sum(1) for span in spans)) / 2) ** 0.6
        misfit = (np.subtract.outer(*(np.log(span.sum(1)) for span in spans)) - usual_ratio) / LENGTH_DEVIATION
        fit[cells] = 0.8 - 2 * np.log1p(misfit**2 / 3)  # Student's t, against a far wider spread
    return evidence


def _run_norms(vectors: np.ndarray, grams: sparse.csr_array, lengths: np.ndarray) -> dict[int, np.ndarray]:
    """For each size, the norm of each run of so many sentences."""
    bands, norms = [], {}  # of the page's product with itself, which would be too big as a whole
    for gap in range(min(SHAPES.max(), len(lengths))):
        here, there = slice(len(lengths) - gap), slice(gap, None)
        similarity = (vectors[here] * vectors[there]).sum(axis=1) + SPELLING * (grams[here] * grams[there]).sum(axis=1)
        bands.append(similarity * np.sqrt(lengths[here] * lengths[there]) * (2 if gap else 1))
        squares = sum(sliding_window_view(band, gap + 1 - n).sum(axis=1) for n, band in enumerate(bands))
        norms[gap + 1] = np.sqrt(squares + 1e-6)
    return norms


def _form(left: Text, right: Text, rarities: np.ndarray, kinds: np.ndarray, *ends: np.ndarray) -> np.ndarray:
    """How well the punctuation and numbers of some steps agree."""
    first, second = (
        Surface([" ".join(text.sentences[end - size : end]) for end, size in zip(side, sizes, strict=True)])
        for text, side, sizes in zip((left, right), ends, SHAPES[kinds].T, strict=True)
    )
    return FORM * Comparison(first, second, rarities, np.arange(len(kinds)), np.arange(len(kinds))).form()


def _chance(similarity: np.ndarray) -> tuple[float, float]:
    """The mean and deviation of unrelated sentences' similarity: all cells but each row's and column's best."""
    rest = similarity[(similarity < similarity.max(axis=0)) & (similarity < similarity.max(axis=1, keepdims=True))]
    usual, worth = USUAL_DEVIATION
    level = rest.sum() / (len(rest) + 1)
    return level, np.sqrt((((rest - level) ** 2).sum() + worth * usual**2) / (len(rest) + worth))


def _windows(matrix: np.ndarray, down: int, across: int) -> np.ndarray:
    return sliding_window_view(sliding_window_view(matrix, down, 0).sum(axis=2), across, 1).sum(axis=2)
