"""What a sentence shows without an encoder: its letters, words, numbers, punctuation and length."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np
import regex
from anyascii import anyascii
from scipy import sparse

from longtail.kernels import kernel
from longtail.mining.spelling import fold_look_alikes
from longtail.mining.vectors import unit

BITS = 20
KINDS = ("grams", "stems", "numbers", "marks")
STEM_LETTERS, SKETCH_WIDTH = 5, 1024
DRIFT = 0.1  # how far a word usually moves in translation, as a share of the sentence

Placed = list[tuple[str, float]]
Parts = tuple[np.ndarray, np.ndarray, np.ndarray]

_UNSPACED = r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Hiragana}\p{Katakana}]"
_WORD = regex.compile(rf"\p{{Han}}|{_UNSPACED}+|(?:(?!\p{{Han}}|{_UNSPACED})\w)+")
_UNSPACED_WORD = regex.compile(_UNSPACED)
_NOT_ALPHANUMERIC = regex.compile(r"[^a-z0-9]+")
_NUMBER = regex.compile(r"\d+")
_QUOTES, _INSIDE_WORD = regex.compile(r"""["'`<>]+|,,"""), regex.compile(r'(?<=\w)["-](?=\w)')
_MARK = regex.compile(r"\.\.\.|[^\w\s]")


@dataclass(frozen=True)
class Surface:
    """For each kind a matrix with a row for each sentence and a column for each hashed item.

    An entry is the place where the item first stands, from 0 at the sentence's start to 1 at its end.
    """

    items: dict[str, sparse.csr_array]
    log_length: np.ndarray

    @classmethod
    def of(cls, sentences: Sequence[str]) -> Self:
        folded = [fold_look_alikes(sentence) for sentence in sentences]
        latin = [anyascii(sentence).lower().strip() for sentence in folded]  # so that names match across scripts
        items = {
            "grams": _grams(latin),
            "stems": _matrix(folded, _stems),
            "numbers": _matrix(latin, lambda text: _spread(_NUMBER.findall(text))),
            "marks": _matrix(latin, _marks),
        }
        return cls(items, np.log([len(text) + 10 for text in latin], dtype=np.float32))

    def rarities(self) -> np.ndarray:
        """For each kind, how surprising each item is in a sentence, in nats."""
        counts = np.stack([np.bincount(self.items[kind].indices, minlength=1 << BITS) for kind in KINDS])
        return np.log((len(self.log_length) + 2) / (counts + 1), dtype=np.float32)

    def sketches(self, rarities: np.ndarray) -> np.ndarray:
        """Unit vectors whose cosines are about those of the sentences' rare runs of letters."""
        grams = weigh(self.items["grams"], rarities[KINDS.index("grams")])
        signs, columns = grams.indices // SKETCH_WIDTH % 2 * 2 - 1, grams.indices % SKETCH_WIDTH
        folded = sparse.csr_array((grams.data * signs, columns, grams.indptr), (grams.shape[0], SKETCH_WIDTH))
        return unit(folded.toarray())


class Overlap(NamedTuple):
    """The weight of some items of two sentences."""

    shared: np.ndarray
    in_place: np.ndarray  # the shared ones, counting less the further apart they stand
    odd: np.ndarray  # those that only one has


def words(sentence: str) -> list[str]:
    """In lower case. Where a script has no spaces, each Han character or run of three letters counts as a word."""
    found = _WORD.findall(sentence.lower())
    if not _UNSPACED_WORD.search(sentence):
        return found
    return [
        part
        for word in found
        for part in ([word[n : n + 3] for n in range(max(len(word) - 2, 1))] if _UNSPACED_WORD.match(word) else [word])
    ]


def weigh(matrix: sparse.csr_array, weights: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array((weights[matrix.indices], matrix.indices, matrix.indptr), matrix.shape)


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    norms = np.sqrt(matrix.power(2).sum(axis=1)) + np.float32(1e-6)
    return sparse.csr_array(
        (matrix.data / np.repeat(norms, np.diff(matrix.indptr)), matrix.indices, matrix.indptr), matrix.shape
    )


def overlap(
    left: sparse.csr_array, right: sparse.csr_array, weights: np.ndarray, rows: np.ndarray, others: np.ndarray
) -> Overlap:
    """Of `left[rows[n]]` and `right[others[n]]`, for each n."""
    shared, in_place = _shared(parts(left), parts(right), weights, rows.astype(np.int64), others.astype(np.int64))
    total = weigh(left, weights).sum(axis=1)[rows] + weigh(right, weights).sum(axis=1)[others]
    return Overlap(shared, in_place, np.maximum(total - 2 * shared, 0))


def parts(matrix: sparse.csr_array) -> Parts:
    """For a kernel."""
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False), matrix.data


@kernel
def _shared(left: Parts, right: Parts, weights: np.ndarray, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    (left_bounds, left_items, left_places), (right_bounds, right_items, right_places) = left, right
    sums = np.zeros((2, len(rows)), np.float32)
    for pair in range(len(rows)):
        here, there = left_bounds[rows[pair]], right_bounds[others[pair]]
        while here < left_bounds[rows[pair] + 1] and there < right_bounds[others[pair] + 1]:
            item, other = left_items[here], right_items[there]
            if item == other:
                sums[0, pair] += weights[item]
                sums[1, pair] += weights[item] * np.exp(-abs(left_places[here] - right_places[there]) / DRIFT)
            here, there = here + (item <= other), there + (item >= other)
    return sums


def _stems(sentence: str) -> Placed:
    return _spread([word[:STEM_LETTERS] for word in words(sentence)])


def _marks(text: str) -> Placed:
    """Each mark with its count so far, and how the sentence starts and ends."""
    text = _INSIDE_WORD.sub("", _QUOTES.sub('"', text).replace("--", "-"))
    ends = (("start", text[:1], 0.0), ("end", text[-1:], 1.0))
    marks, counts = [(name + ("" if end.isalnum() else end), place) for name, end, place in ends], Counter[str]()
    for mark in _MARK.finditer(text):
        marks.append((f"{mark[0]}{counts[mark[0]]}", mark.start() / len(text)))
        counts[mark[0]] += 1
    return marks


def _spread(items: list[str]) -> Placed:
    return [(item, (number + 0.5) / len(items)) for number, item in enumerate(items)]


def _matrix(texts: Sequence[str], find: Callable[[str], Placed]) -> sparse.csr_array:
    found = [find(text) for text in texts]
    columns = np.array([crc32(item.encode()) >> 32 - BITS for row in found for item, _ in row], np.int64)
    places = np.array([place for row in found for _, place in row])
    return _first_places(np.repeat(np.arange(len(texts)), list(map(len, found))), columns, places, len(texts))


def _grams(texts: Sequence[str]) -> sparse.csr_array:
    """Runs of three and four characters within a word and the spaces around it."""
    spaced = [_NOT_ALPHANUMERIC.sub(" ", f" {text} ".replace("'", "")) for text in texts]
    letters = np.frombuffer("".join([*spaced, "   "]).encode(), np.uint8).astype(np.uint32)
    first, second, third, fourth = (letters[shift : len(letters) - 3 + shift] for shift in range(4))
    three = first << 16 | second << 8 | third
    inside = np.stack([second != 32, (second != 32) & (third != 32)], axis=1)
    grams = np.stack([three, three << 8 | fourth], axis=1)[inside] * np.uint32(2654435761) >> 32 - BITS
    lengths = np.array(list(map(len, spaced)), np.int64)
    starts = np.nonzero(inside)[0]
    rows = np.repeat(np.arange(len(texts)), lengths)[starts]
    return _first_places(rows, grams, 1 - (lengths.cumsum()[rows] - starts) / lengths[rows], len(texts))


def _first_places(rows: np.ndarray, columns: np.ndarray, places: np.ndarray, count: int) -> sparse.csr_array:
    cells, first = np.unique(rows << BITS | columns, return_index=True)
    bounds = np.searchsorted(cells, np.arange(count + 1) << BITS).astype(np.int32)
    items = (cells & (1 << BITS) - 1).astype(np.int32)
    return sparse.csr_array((places[first].astype(np.float32), items, bounds), (count, 1 << BITS))
