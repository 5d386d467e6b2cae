"""What a sentence shows without an encoder: its letters, words, numbers, punctuation and length."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple
from zlib import crc32

import numpy as np
import regex
from anyascii import anyascii
from scipy import sparse

from longtail.kernels import kernel
from longtail.mining.matrices import Parts, parts, with_weights
from longtail.mining.spelling import fold_look_alikes
from longtail.mining.vectors import unit

BITS = 20
KINDS = ("grams", "stems", "numbers", "marks")
STEM_LETTERS, SKETCH_WIDTH = 5, 1024
SPACE, KNUTH_FACTOR = ord(" "), 2654435761  # the factor of a multiplicative hash
DRIFT = 0.1  # how far a word usually moves in translation, as a share of the sentence

Placed = list[tuple[str, float]]

_UNSPACED = r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Hiragana}\p{Katakana}]"
_WORD = regex.compile(rf"\p{{Han}}|{_UNSPACED}+|(?:(?!\p{{Han}}|{_UNSPACED})\w)+")
_UNSPACED_WORD = regex.compile(_UNSPACED)
_SPACE_FOR_OTHERS = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256))
# These meet only ASCII, on which `re` is quicker.
_NUMBER = re.compile(r"\d+")
_QUOTES, _INSIDE_WORD = re.compile(r"""["'`<>]+|,,"""), re.compile(r'["-](?<=\w.)(?=\w)')
_MARK = re.compile(r"\.\.\.|[^\w\s]")


class Surface:
    """For each of KINDS a matrix, made on first use, with a row for each sentence and a column for each hashed item.

    An entry is the place where the item first stands, from 0 at the sentence's start to 1 at its end.
    """

    def __init__(self, sentences: Sequence[str]) -> None:
        self._folded = [fold_look_alikes(sentence) for sentence in sentences]
        self._latin = [anyascii(text).lower().strip() for text in self._folded]  # so that names match across scripts
        self.log_length = np.log([len(text) + 10 for text in self._latin], dtype=np.float32)

    @cached_property
    def grams(self) -> sparse.csr_array:
        """Runs of three and four letters or digits within a word and the spaces around it."""
        spaced = [b" %b " % b" ".join(text.encode().translate(_SPACE_FOR_OTHERS, b"'").split()) for text in self._latin]
        letters = np.frombuffer(b"".join([*spaced, b"   "]), np.uint8)
        return _first_places(*_find_grams(letters, np.cumsum([0, *map(len, spaced)])))

    @cached_property
    def stems(self) -> sparse.csr_array:
        return _matrix(self._folded, _stems)

    @cached_property
    def numbers(self) -> sparse.csr_array:
        return _matrix(self._latin, lambda text: _spread(_NUMBER.findall(text)))

    @cached_property
    def marks(self) -> sparse.csr_array:
        return _matrix(self._latin, _marks)

    def rarities(self) -> np.ndarray:
        """For each of KINDS, how surprising each item is in a sentence, in nats."""
        counts = np.array([np.bincount(getattr(self, kind).indices, minlength=1 << BITS) for kind in KINDS], np.float32)
        return np.log((len(self.log_length) + 2) / (counts + 1))

    def sketches(self, rarities: np.ndarray) -> np.ndarray:
        """Unit vectors whose cosines are about those of the sentences' rare runs of letters."""
        grams = with_weights(self.grams, rarities[KINDS.index("grams")])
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


def overlap(
    left: sparse.csr_array, right: sparse.csr_array, weights: np.ndarray, rows: np.ndarray, others: np.ndarray
) -> Overlap:
    """Of `left[rows[n]]` and `right[others[n]]`, for each n."""
    shared, in_place = _shared(parts(left), parts(right), weights, rows.astype(np.int64), others.astype(np.int64))
    total = with_weights(left, weights).sum(axis=1)[rows] + with_weights(right, weights).sum(axis=1)[others]
    return Overlap(shared, in_place, np.maximum(total - 2 * shared, 0))


@kernel
def _shared(left: Parts, right: Parts, weights: np.ndarray, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    (left_bounds, left_items, left_places), (right_bounds, right_items, right_places) = left, right
    sums, entry_of = np.zeros((2, len(rows)), np.float32), np.zeros(len(weights), np.int32)
    for pair in range(len(rows)):
        start, end = left_bounds[rows[pair]], left_bounds[rows[pair] + 1]
        if not pair or rows[pair] != rows[pair - 1]:
            for here in range(start, end):
                entry_of[left_items[here]] = here + 1
        for there in range(right_bounds[others[pair]], right_bounds[others[pair] + 1]):
            item = right_items[there]
            here = entry_of[item] - 1
            if start <= here < end:  # else it is left over from another sentence
                sums[0, pair] += weights[item]
                sums[1, pair] += weights[item] * np.exp(-abs(left_places[here] - right_places[there]) / DRIFT)
    return sums


def _stems(sentence: str) -> Placed:
    return _spread([word[:STEM_LETTERS] for word in words(sentence)])


def _marks(text: str) -> Placed:
    """Each mark with its count so far, and how the sentence starts and ends."""
    text = _INSIDE_WORD.sub("", _QUOTES.sub('"', text).replace("--", "-"))
    ends = (("start", text[:1], 0.0), ("end", text[-1:], 1.0))
    marks, counts = [(name + ("" if end.isalnum() else end), place) for name, end, place in ends], dict[str, int]()
    for mark in _MARK.finditer(text):
        count = counts[mark[0]] = counts.get(mark[0], -1) + 1
        marks.append((f"{mark[0]}{count}", mark.start() / len(text)))
    return marks


def _spread(items: list[str]) -> Placed:
    return [(item, (number + 0.5) / len(items)) for number, item in enumerate(items)]


def _matrix(texts: Sequence[str], find: Callable[[str], Placed]) -> sparse.csr_array:
    found = [find(text) for text in texts]
    columns = np.array([crc32(item.encode()) >> 32 - BITS for row in found for item, _ in row], np.int32)
    places = np.array([place for row in found for _, place in row], np.float32)
    return _first_places(np.cumsum([0, *map(len, found)]), columns, places)


def _first_places(bounds: np.ndarray, items: np.ndarray, places: np.ndarray) -> sparse.csr_array:
    bounds, items, places = _drop_repeats(bounds, items, places)
    return sparse.csr_array((places, items, bounds), (len(bounds) - 1, 1 << BITS))


@kernel
def _find_grams(letters: np.ndarray, starts: np.ndarray) -> Parts:
    bounds, count = np.zeros(len(starts), np.int64), 0
    items, places = np.empty(2 * len(letters), np.int32), np.empty(2 * len(letters), np.float32)
    for row in range(len(starts) - 1):
        start, end = starts[row], starts[row + 1]
        for at in range(start, end - 2):
            gram = np.int64(letters[at]) << 8 | letters[at + 1]
            for last in range(at + 2, at + 4):
                if letters[last - 1] == SPACE:
                    break
                gram = gram << 8 | letters[last]
                items[count] = (gram * KNUTH_FACTOR & 0xFFFFFFFF) >> 32 - BITS
                places[count] = (at - start) / (end - start)
                count += 1
        bounds[row + 1] = count
    return bounds, items[:count], places[:count]


@kernel
def _drop_repeats(bounds: np.ndarray, items: np.ndarray, places: np.ndarray) -> Parts:
    """In place."""
    kept, last_row, count = np.zeros(len(bounds), np.int32), np.zeros(1 << BITS, np.int32), 0
    for row in range(1, len(bounds)):
        for entry in range(bounds[row - 1], bounds[row]):
            if last_row[items[entry]] != row:
                last_row[items[entry]] = row
                items[count], places[count] = items[entry], places[entry]
                count += 1
        kept[row] = count
    return kept, items[:count], places[:count]
