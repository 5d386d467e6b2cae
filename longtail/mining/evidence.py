"""The evidence that two sentences translate each other, as one score, roughly in nats.

Each similarity counts by how far it exceeds the two sentences' similarity to their other neighbours, as in CSLS.
The weights are rounded from logistic regressions on Upper Sorbian, Chuvash, Occitan and Wolof.
"""

from dataclasses import dataclass

import numpy as np

from longtail.mining.spelling import fold_look_alikes
from longtail.mining.surface import KINDS, Surface, row_dots, unit_rows, weigh, words

MEANING, MEANING_OF_RIVALS = 22, 18
SPELLING, SPELLING_OF_RIVALS = 19, 18
SHARED_MARKS, ODD_MARKS, ODD_NUMBERS, ODD_LENGTH = 0.7, 0.9, 0.7, 4.5
RIVALS = 4
COPIED_WORDS = 0.9


@dataclass(frozen=True)
class Comparison:
    """Two sets of sentences, one from each side. Each method compares `rows[n]` with `others[n]`."""

    left: Surface
    right: Surface
    rarities: np.ndarray  # of each side

    def spelling(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Shared names, numbers and cognates, as the cosine of rare runs of letters."""
        rarity = self._rarity("grams")
        left, right = (unit_rows(weigh(side.items["grams"], rarity)) for side in (self.left, self.right))
        return row_dots(left, right, rows, others)

    def form(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Agreement in punctuation and numbers."""
        shared_marks, odd_marks = self._overlap("marks", rows, others)
        return (
            SHARED_MARKS * shared_marks
            - ODD_MARKS * odd_marks
            - ODD_NUMBERS * self._overlap("numbers", rows, others)[1]
        )

    def length_ratio(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        return self.left.log_length[rows] - self.right.log_length[others]

    def _overlap(self, kind: str, rows: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rarity, left, right = self._rarity(kind), self.left.items[kind], self.right.items[kind]
        shared = row_dots(weigh(left, rarity), right, rows, others)
        odd = (left @ rarity)[rows] + (right @ rarity)[others] - 2 * shared
        return np.sqrt(shared), np.sqrt(np.maximum(odd, 0))

    def _rarity(self, kind: str) -> np.ndarray:
        return self.rarities[:, KINDS.index(kind)].min(axis=0)  # what is common on either side proves little


def rival_level(similarities: np.ndarray, present: np.ndarray) -> np.ndarray:
    """For each row, the mean of the next best similarities after the best, which may be the translation."""
    rivals = np.sort(np.where(present, similarities, -np.inf), axis=1)[:, -RIVALS - 1 : -1]
    return np.where(rivals > -np.inf, rivals, 0).sum(axis=1) / np.maximum((rivals > -np.inf).sum(axis=1), 1)


def is_copy(left: str, right: str) -> bool:
    """Whether two sentences have nearly the same words, numbers aside."""
    first, second = ({word for word in words(fold_look_alikes(text)) if not word.isdigit()} for text in (left, right))
    return len(first & second) >= COPIED_WORDS * max(len(first), len(second))
