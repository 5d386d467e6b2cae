"""The evidence of a pair's words: how many of them the other sentence translates, and in about their place."""

from collections.abc import Sequence

import numpy as np

from longtail.kernels import kernel
from longtail.mining.lexicons.lexicon import Lexicon
from longtail.mining.lexicons.translator import USUAL_RATIO, Translator
from longtail.mining.matrices import Parts, count_items, parts, scaled

ANYWHERE, IN_PLACE, EXPECTED = 0.65, 1.1, 1.4  # weights, as in `evidence`
DRIFT = 0.15  # how far a word usually moves in translation, as a share of the sentence
USUAL_WORDS = 15


def score_words(
    translator: Translator,
    texts: Sequence[Sequence[str]],
    pairs: Sequence[np.ndarray],
    learned: Lexicon | None = None,
) -> np.ndarray:
    """For each pair of places in the two `texts`. The translator's side comes first in both.

    A word counts against a pair by as much as its translation would have counted for it. So unknown words are neutral.
    """
    words, tables = dict[str, int](), translator.tables
    own = count_items(map(translator.lexicon.words, texts[0]), words)
    other = count_items(map(translator.other_lexicon.words, texts[1]), dict(translator.numbers))
    probabilities = translator.translate(list(words), learned)
    ratios = scaled(probabilities, columns=tables.boosts / tables.shares / USUAL_RATIO)
    rows, others = (side.astype(np.int64) for side in pairs)
    anywhere, in_place = _sum_evidence(parts(own), parts(other), parts(ratios), other.shape[1], rows, others)
    expected = (own @ (probabilities * ratios.log1p()).sum(axis=1))[rows]
    expected += (other[:, : len(tables.words)] @ tables.expected_evidence)[others]
    lengths = np.diff(own.indptr)[rows] + np.diff(other.indptr)[others]
    evidence = ANYWHERE * anywhere + IN_PLACE * in_place - EXPECTED * expected
    return np.asarray(evidence / np.sqrt(lengths + USUAL_WORDS))


@kernel
def _sum_evidence(
    own: Parts, other: Parts, ratios: Parts, width: int, rows: np.ndarray, others: np.ndarray
) -> np.ndarray:
    """Each word of either sentence counts by its likeliest partner in the other."""
    sums, ratio_of = np.zeros((2, len(rows)), np.float32), np.zeros(width, np.float32)
    for pair in range(len(rows)):
        words = own[1][own[0][rows[pair]] : own[0][rows[pair] + 1]]
        partners = other[1][other[0][others[pair]] : other[0][others[pair] + 1]]
        best = np.zeros((2, len(words) + len(partners)))
        for here in range(len(words)):
            start, end = ratios[0][words[here]], ratios[0][words[here] + 1]
            for entry in range(start, end):
                ratio_of[ratios[1][entry]] = ratios[2][entry]
            for there in range(len(partners)):
                ratio = ratio_of[partners[there]]
                if ratio > 0:
                    near = ratio * np.exp(-abs((here + 0.5) / len(words) - (there + 0.5) / len(partners)) / DRIFT)
                    for word in (here, len(words) + there):
                        best[0, word], best[1, word] = max(best[0, word], ratio), max(best[1, word], near)
            for entry in range(start, end):
                ratio_of[ratios[1][entry]] = 0
        for word in range(best.shape[1]):
            sums[0, pair] += np.log1p(best[0, word])
            sums[1, pair] += np.log1p(best[1, word])
    return sums
