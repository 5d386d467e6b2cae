"""Finds the listed words that share the most rare runs of letters with a word."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse

from longtail.kernels import kernel
from longtail.mining.matrices import Parts, count_items, parts, unit_rows, with_weights

LEAST_COSINE = 0.2
LONGEST_WORD = 30  # in letters


class SimilarWords:
    def __init__(self, listed: Sequence[str], most: int) -> None:
        self._numbers, self._most = dict[str, int](), most
        runs = count_items(map(_runs, listed), self._numbers)
        self._rarities = np.log((len(listed) + 1) / runs.sum(axis=0)).astype(np.float32)
        self._holders = unit_rows(with_weights(runs, self._rarities)).T.tocsr()

    def cosines(self, words: Sequence[str]) -> sparse.csr_array:
        """A row for each word, with its `most` nearest listed ones."""
        numbers = dict(self._numbers)
        runs = count_items(map(_runs, words), numbers)
        unseen = np.full(len(numbers) - len(self._numbers), np.log(self._holders.shape[1] + 1), np.float32)
        runs = unit_rows(with_weights(runs, np.r_[self._rarities, unseen]))[:, : len(self._numbers)]
        places, cosines = _nearest(parts(runs), parts(self._holders), self._holders.shape[1], self._most)
        rows, ranks = np.nonzero(cosines > LEAST_COSINE)
        shape = len(words), self._holders.shape[1]
        return sparse.csr_array((cosines[rows, ranks], (rows, places[rows, ranks])), shape)


def _runs(word: str) -> Iterable[str]:
    marked = f"<{word[:LONGEST_WORD]}>" if word else ""
    return dict.fromkeys(marked[at : at + size] for size in (2, 3, 4) for at in range(len(marked) - size + 1))


@kernel
def _nearest(words: Parts, holders: Parts, listed: int, most: int) -> tuple[np.ndarray, np.ndarray]:
    count = len(words[0]) - 1
    places, cosines = np.zeros((count, most), np.int32), np.full((count, most), np.float32(LEAST_COSINE))
    sums, met = np.zeros(listed, np.float32), np.empty(listed, np.int32)
    for word in range(count):
        found = 0
        for entry in range(words[0][word], words[0][word + 1]):
            run, weight = words[1][entry], words[2][entry]
            for holder in range(holders[0][run], holders[0][run + 1]):
                other = holders[1][holder]
                if not sums[other]:
                    met[found] = other
                    found += 1
                sums[other] += weight * holders[2][holder]
        for other in met[:found]:
            rank = most - 1
            if sums[other] > cosines[word, rank]:
                while rank and sums[other] > cosines[word, rank - 1]:
                    places[word, rank], cosines[word, rank] = places[word, rank - 1], cosines[word, rank - 1]
                    rank -= 1
                places[word, rank], cosines[word, rank] = other, sums[other]
            sums[other] = 0
    return places, cosines
