"""Translates a glossed side's words into those of the other side, by their senses and by their sound.

It is fitted to a sample of both sides in each run. It also makes a small encoder: a sentence's vector is the sum of its
translated words' vectors, and those are regressed onto the sentence vectors of the other side.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from longtail.mining.lexicons.lexicon import Lexicon, lower
from longtail.mining.lexicons.sounds import SoundAlikes
from longtail.mining.matrices import count_items, scaled
from longtail.mining.vectors import unit

MOST_WORDS, MOST_SENSES, LONGEST_WORD = 60_000, 30_000, 40
SHARPNESS, SAME_MEANING = 20, 0.5  # nats for a cosine of 1 between two words, and the cosine past which none are added
LEAST_RATIO, MOST_LINKS = 8, 48  # a sense is linked to so many words at most, which it makes so much likelier
SENSES_AT_ONCE, WORDS_AT_ONCE, SENTENCES_AT_ONCE = 256, 8192, 8192
BORROWED = -2.0  # the log odds of a word's being a name or loan
UNREACHED = 0.3  # keeps a word that little translates into from being boosted without end
USUAL_RATIO = 8  # at which a likelihood ratio starts to tell


class Sample(NamedTuple):
    sentences: Sequence[str]
    lexicon: Lexicon  # empty for a side that is not glossed


class Tables(NamedTuple):
    """What fitting gives. Each array but the last two has a row for each of the other side's common words."""

    words: np.ndarray
    shares: np.ndarray  # of all its words
    boosts: np.ndarray  # even out how often each is given as a translation
    expected_evidence: np.ndarray  # what it usually gets from a sentence that translates it
    meanings: np.ndarray  # in the space of the sentence vectors
    centre: np.ndarray  # of the glossed sentences' vectors
    links: np.ndarray  # a row for each link: a translation in the lexicon, a word, and how likely it is meant


@dataclass(frozen=True)
class Translator:
    lexicon: Lexicon
    other_lexicon: Lexicon
    tables: Tables

    @classmethod
    def fit(cls, own: Sample, other: Sample, vectors: np.ndarray, embed: Callable[[list[str]], np.ndarray]) -> Self:
        """`vectors` are those of the other sample, and `embed` gives those of single words."""
        spellings = _common_words(other)
        numbers = {word: place for place, word in enumerate(spellings)}
        words, own_words = list(numbers), dict[str, int]()
        bags = _bags(other.sentences, other.lexicon, numbers)[:, : len(words)]
        own_bags = _bags(own.sentences[:SENTENCES_AT_ONCE], own.lexicon, own_words)
        shares, own_shares = (side.sum(axis=0) / np.float32(max(side.nnz, 1)) for side in (bags, own_bags))
        senses = np.argsort(-(own_shares @ own.lexicon.translate(list(own_words))), kind="stable")[:MOST_SENSES]

        # Two glossed sides meet in the language that both are glossed into.
        names = other.lexicon.gloss(words) if other.lexicon.senses else list(spellings.values())
        static = embed([*names, *(own.lexicon.translations[sense] for sense in senses)])
        static = unit(static - static.any(axis=1, keepdims=True) * static.mean(axis=0))
        links = _link(senses, static[len(words) :], static[: len(words)], shares)
        meanings = _regress(bags, static[: len(words)], vectors)
        ones = np.ones(len(words), np.float32)
        tables = Tables(np.array(words, str), shares, ones, ones, meanings, np.zeros(vectors.shape[1]), links)

        probabilities = cls(own.lexicon, other.lexicon, tables).translate(list(own_words))
        boosts = 1 / (own_shares @ probabilities / shares + UNREACHED)
        ratios = scaled(probabilities, columns=boosts / shares)
        expected = own_shares @ (ratios * (ratios / USUAL_RATIO).log1p())
        centre = _sum_meanings(own_bags @ probabilities, meanings).mean(axis=0)
        tables = tables._replace(boosts=boosts, expected_evidence=expected, centre=centre)
        return cls(own.lexicon, other.lexicon, tables)

    def translate(self, words: Sequence[str], learned: Lexicon | None = None) -> sparse.csr_array:
        """How likely each of the other side's words is to translate each word, where that is more than by chance."""
        starts = range(0, max(len(words), 1), WORDS_AT_ONCE)
        return sparse.vstack(
            [self._translate(words[start : start + WORDS_AT_ONCE], learned) for start in starts], "csr"
        )

    def encode(self, sentences: Sequence[str]) -> np.ndarray:
        """Unit vectors, or zeros where no word is translated."""
        sums = np.empty((len(sentences), len(self.tables.centre)), np.float32)
        for start in range(0, len(sentences), SENTENCES_AT_ONCE):
            words, part = dict[str, int](), slice(start, start + SENTENCES_AT_ONCE)
            bags = _bags(sentences[part], self.lexicon, words)
            sums[part] = _sum_meanings(bags @ self.translate(list(words)), self.tables.meanings)
        return unit(sums - sums.any(axis=1, keepdims=True) * self.tables.centre)

    def _translate(self, words: Sequence[str], learned: Lexicon | None) -> sparse.csr_array:
        sounds = self._sound_alikes.log_ratios(words)
        sounds.data = np.exp(sounds.data + BORROWED)
        sounds = scaled(sounds, columns=self.tables.shares)
        found = self.lexicon.translate(words) @ self._links + scaled(sounds, 1 / (1 + 2 * sounds.sum(axis=1)))
        if learned:
            places = count_items(([word] for word in learned.translations), dict(self.numbers))[:, : found.shape[1]]
            found += learned.translate(words) @ places
        found.data[found.data < self.tables.shares[found.indices]] = 0
        found.eliminate_zeros()
        return found

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {word: place for place, word in enumerate(self.tables.words.tolist())}

    @cached_property
    def _sound_alikes(self) -> SoundAlikes:
        return SoundAlikes(list(self.numbers))

    @cached_property
    def _links(self) -> sparse.csr_array:
        senses, words, probabilities = self.tables.links.T
        shape = len(self.lexicon.translations), len(self.numbers)
        return sparse.csr_array((probabilities, (senses.astype(int), words.astype(int))), shape)


def _common_words(sample: Sample) -> dict[str, str]:
    """In lower case, each with its usual spelling."""
    words = (word for text in sample.sentences for word in sample.lexicon.segment(text))
    spellings = dict[str, str]()
    for spelling, _ in Counter(word for word in words if word[0].isalnum() and len(word) <= LONGEST_WORD).most_common():
        if len(spellings) < MOST_WORDS:
            spellings.setdefault(lower(spelling), spelling)
    return spellings


def _bags(sentences: Sequence[str], lexicon: Lexicon, numbers: dict[str, int]) -> sparse.csr_array:
    return count_items((dict.fromkeys(lexicon.words(sentence)) for sentence in sentences), numbers)


def _link(senses: np.ndarray, of_senses: np.ndarray, of_words: np.ndarray, shares: np.ndarray) -> np.ndarray:
    links = [np.empty((0, 3), np.float32)]
    for start in range(0, len(senses) if len(shares) else 0, SENSES_AT_ONCE):
        cosines = of_senses[start : start + SENSES_AT_ONCE] @ of_words.T
        ratios = np.exp(SHARPNESS * np.minimum(cosines, SAME_MEANING))
        ratios /= (ratios @ shares)[:, None]
        last = max(len(shares) - MOST_LINKS, 0)
        rows, words = np.nonzero((ratios > LEAST_RATIO) & (cosines >= np.partition(cosines, last)[:, last, None]))
        links.append(np.c_[senses[start + rows], words, ratios[rows, words] * shares[words]].astype(np.float32))
    return np.vstack(links)


def _regress(bags: sparse.csr_array, static: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Word vectors whose sums are near the sentences' vectors, by ridge regression. Rare words count more."""
    static = static * np.log((bags.shape[0] + 1) / bags.sum(axis=0))[:, None].astype(np.float32)
    sums = unit(bags @ static)
    sums -= sums.mean(axis=0)
    mapping = np.linalg.solve(sums.T @ sums + np.eye(static.shape[1], dtype=np.float32), sums.T @ vectors)
    return np.asarray(static @ mapping, np.float16)


def _sum_meanings(bags: sparse.csr_array, meanings: np.ndarray) -> np.ndarray:
    return unit(bags @ meanings.astype(np.float32))
