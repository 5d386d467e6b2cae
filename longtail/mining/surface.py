"""What a sentence shows without an encoder: its letters, words, numbers, punctuation and length."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self
from zlib import crc32

import numpy as np
import regex
from anyascii import anyascii
from scipy import sparse

from longtail.mining.spelling import fold_look_alikes

BITS = 20
KINDS = ("grams", "stems", "numbers", "marks")
STEM_LETTERS = 5
PAIRS_AT_ONCE = 8192

_UNSPACED = r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Hiragana}\p{Katakana}]"
_WORD = regex.compile(rf"\p{{Han}}|{_UNSPACED}+|(?:(?!\p{{Han}}|{_UNSPACED})\w)+")
_UNSPACED_WORD = regex.compile(_UNSPACED)
_NOT_ALPHANUMERIC = regex.compile(r"[^a-z0-9]+")
_NUMBER = regex.compile(r"\d+")
_QUOTES, _INSIDE_WORD = regex.compile(r"""["'`<>]+|,,"""), regex.compile(r'(?<=\w)["-](?=\w)')
_MARK = regex.compile(r"\.\.\.|[^\w\s]")


@dataclass(frozen=True)
class Surface:
    """For each kind a matrix of ones, with a row for each sentence and a column for each hashed item."""

    items: dict[str, sparse.csr_array]
    log_length: np.ndarray

    @classmethod
    def of(cls, sentences: Sequence[str]) -> Self:
        folded = [fold_look_alikes(sentence) for sentence in sentences]
        latin = [anyascii(sentence).lower().strip() for sentence in folded]  # so that names match across scripts
        items = {
            "grams": _grams(latin),
            "stems": _matrix(folded, _stems),
            "numbers": _matrix(latin, _NUMBER.findall),
            "marks": _matrix(latin, _marks),
        }
        return cls(items, np.log([len(text) + 10 for text in latin], dtype=np.float32))

    def rarities(self) -> np.ndarray:
        """For each kind, how surprising each item is in a sentence, in nats."""
        counts = np.stack([np.bincount(self.items[kind].indices, minlength=1 << BITS) for kind in KINDS])
        return np.log((len(self.log_length) + 2) / (counts + 1), dtype=np.float32)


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


def row_dots(left: sparse.csr_array, right: sparse.csr_array, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The dot product of `left[rows[n]]` and `right[others[n]]`, for each n."""
    dots = np.empty(len(rows), np.float32)
    for start in range(0, len(rows), PAIRS_AT_ONCE):
        part = slice(start, start + PAIRS_AT_ONCE)
        dots[part] = left[rows[part]].multiply(right[others[part]]).sum(axis=1)
    return dots


def _stems(sentence: str) -> list[str]:
    return [word[:STEM_LETTERS] for word in words(sentence)]


def _marks(text: str) -> list[str]:
    """Each mark with its count so far, and how the sentence starts and ends."""
    text = _QUOTES.sub('"', text).replace("--", "-")
    marks = _MARK.findall(_INSIDE_WORD.sub("", text))
    ends = [name + ("" if end.isalnum() else end) for name, end in (("start", text[:1]), ("end", text[-1:]))]
    return ends + [f"{mark}{marks[:place].count(mark)}" for place, mark in enumerate(marks)]


def _matrix(texts: Sequence[str], find: Callable[[str], Iterable[str]]) -> sparse.csr_array:
    rows = [[crc32(item.encode()) >> 32 - BITS for item in find(text)] for text in texts]
    return _ones(np.array([item for row in rows for item in row], np.int32), np.array(list(map(len, rows)), np.int64))


def _grams(texts: Sequence[str]) -> sparse.csr_array:
    """Runs of three and four characters within a word and the spaces around it."""
    spaced = [_NOT_ALPHANUMERIC.sub(" ", f" {text} ".replace("'", "")) for text in texts]
    letters = np.frombuffer("".join([*spaced, "   "]).encode(), np.uint8).astype(np.uint32)
    first, second, third, fourth = (letters[shift : len(letters) - 3 + shift] for shift in range(4))
    three = first << 16 | second << 8 | third
    inside = np.stack([second != 32, (second != 32) & (third != 32)], axis=1)
    grams = np.stack([three, three << 8 | fourth], axis=1)[inside] * np.uint32(2654435761) >> 32 - BITS
    owners = np.repeat(np.arange(len(texts)), list(map(len, spaced)))
    return _ones(grams.astype(np.int32), np.bincount(owners, inside.sum(axis=1), len(texts)).astype(np.int64))


def _ones(columns: np.ndarray, counts: np.ndarray) -> sparse.csr_array:
    bounds = np.concatenate([[0], np.cumsum(counts)]).astype(np.int32)
    matrix = sparse.csr_array((np.ones(len(columns), np.float32), columns, bounds), (len(counts), 1 << BITS))
    matrix.sum_duplicates()
    matrix.data[:] = 1
    return matrix
