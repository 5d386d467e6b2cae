"""Rules for whole documents. They count characters, so they need no tokenizer and hold for every script."""

from functools import cache

import numpy as np
import pyarrow as pa

from longtail.kernels import DIGIT, MARK, PUNCTUATION, SYMBOL, character_kinds, code_points, kernel
from longtail.widths import character_widths

MIN_LETTER_SHARE = 0.3
MAX_SYMBOL_SHARE = 0.5
MAX_REPEATED_SHARE = 0.7
REPEAT_LETTERS = 32  # a run of this many letters seldom recurs by chance in any language

SCRIPTS_OF_SYMBOLS = ((0x2801, 0x28FF), (0x1D800, 0x1DAAF))  # Braille and SignWriting


def judge_documents(texts: pa.Array, min_letters: int) -> np.ndarray:
    """Each text's reason for removal: `symbols`, `too_short`, `repetition`, or None."""
    letters, digits, symbols, repeated = _measure(*code_points(texts), character_kinds(), _letter_weights()).T
    characters = letters + digits + symbols
    is_soup = (letters < MIN_LETTER_SHARE * characters) | (symbols > MAX_SYMBOL_SHARE * characters)
    reasons = np.full(len(texts), None, object)
    reasons[repeated > MAX_REPEATED_SHARE * letters] = "repetition"
    reasons[letters < max(min_letters, 1)] = "too_short"
    reasons[is_soup & (characters >= min_letters)] = "symbols"
    return reasons


def count_letters(texts: pa.Array) -> np.ndarray:
    """The length that `min_letters` is about: letters and marks, a syllable or ideograph counting as several."""
    return _add_weights(*code_points(texts), _letter_weights())


@cache
def _letter_weights() -> np.ndarray:
    weights = (character_kinds() <= MARK) * np.ceil(character_widths()).astype(np.uint8)  # rounding up keeps more
    for first, last in SCRIPTS_OF_SYMBOLS:
        weights[first : last + 1] = 1
    return weights


@kernel
def _add_weights(points: np.ndarray, bounds: np.ndarray, weights: np.ndarray) -> np.ndarray:
    totals = np.zeros(len(bounds) - 1, np.int64)
    for text in range(len(totals)):
        for point in points[bounds[text] : bounds[text + 1]]:
            totals[text] += weights[point]
    return totals


@kernel
def _measure(points: np.ndarray, bounds: np.ndarray, kinds: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Per text: letters, digits, symbols, and letters that end a run seen earlier in the text."""
    counts = np.zeros((len(bounds) - 1, 4), np.int64)
    seen = np.zeros(1 << 15, np.uint64)
    shift, mix = np.uint64(64 // REPEAT_LETTERS), np.uint64(0x9E3779B97F4A7C15)
    for text in range(len(counts)):
        run, letters, repeated = np.uint64(0), 0, 0
        salt = np.uint64(text + 1) * mix  # so that no run of an earlier text counts
        for point in points[bounds[text] : bounds[text + 1]]:
            kind, weight = kinds[point], weights[point]
            if weight or kind == DIGIT:
                run = (run << shift) + np.uint64(point) * mix  # older characters are shifted out
                slot = (run * mix) >> np.uint64(49)
                letters += weight
                repeated += weight * (seen[slot] == run ^ salt)
                seen[slot] = run ^ salt
            if not weight:
                counts[text, 1] += kind == DIGIT
                counts[text, 2] += kind in (PUNCTUATION, SYMBOL)
        counts[text, 0], counts[text, 3] = letters, repeated
    return counts
