"""Learns from a sample what is usual on a side, and corrects the side's vectors by it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from longtail.mining.arrays import Matrix, read_arrays, write_arrays
from longtail.mining.encoders import embed_for_mining
from longtail.mining.encoders.store import read_vectors
from longtail.mining.encoders.words import word_vectors
from longtail.mining.lexicons.shipped import ChosenLexicon
from longtail.mining.lexicons.translator import Sample, Translator
from longtail.mining.scoring.surface import Surface
from longtail.mining.sides.glossing import StoredTranslator, load_or_empty
from longtail.mining.sides.languages import are_foreign
from longtail.mining.sides.shards import Shard
from longtail.mining.sides.spaces import Space
from longtail.mining.vectors import Codes, unit
from longtail.settings.mining import EncoderSettings

SAMPLE_ROWS = 32_768
TRANSLATED, HALF_TRUSTED = 0.7, 100  # the weight of a translator's vectors, and the sentences that give it half of that


class Embedded(NamedTuple):
    shard: Shard
    stored: list[list[str]]  # the files with the vectors of its sentences, and those of their glosses if it has any

    def vectors(self) -> np.ndarray:
        return combine([read_vectors(self.shard, paths) for paths in self.stored])

    def texts(self) -> list[str]:
        return self.shard.read("text")["text"].to_pylist()


@dataclass(frozen=True)
class Profile:
    label: str
    shares: dict[str, float]  # of the labels that the language identifier gives
    arrays: str
    lexicon: ChosenLexicon | None = None
    translator: StoredTranslator | None = None  # of one side at most

    def correct(self, vectors: np.ndarray, sentences: Sequence[str]) -> np.ndarray:
        vectors = Space(**read_arrays(self.arrays, *Space._fields)).correct(vectors)
        if not self.translator:
            return vectors
        return unit(vectors + self.translator.weight * self.translator.load().encode(sentences))

    def embed(self, sentences: Sequence[str], encoder: EncoderSettings) -> np.ndarray:
        """As if they stood on this side."""
        return self.correct(embed_with_gloss(sentences, self.lexicon, encoder), sentences)

    def rarities(self) -> np.ndarray:
        return read_rarities(self.arrays)

    def are_foreign(self, sentences: Sequence[str], other: "Profile") -> np.ndarray:
        return are_foreign(sentences, self.label, self.shares, other.label)


@lru_cache(maxsize=2)  # most tasks need both sides', which are 16 MB each
def read_rarities(path: str) -> np.ndarray:
    return read_arrays(path, "rarities")["rarities"]


def both_rarities(profiles: Sequence[Profile]) -> np.ndarray:
    return np.stack([profile.rarities() for profile in profiles])


def combine(vectors: Sequence[np.ndarray]) -> np.ndarray:
    """A glossed sentence stands for the mean of its own vector and its gloss's."""
    return np.asarray(np.mean(vectors, axis=0, dtype=np.float32))


def embed_with_gloss(sentences: Sequence[str], lexicon: ChosenLexicon | None, encoder: EncoderSettings) -> np.ndarray:
    versions = [sentences, lexicon.load().gloss(sentences)] if lexicon else [sentences]
    return combine([embed_for_mining(version, encoder) for version in versions])


def fit_profile(sample: list[Embedded], correction: str, out: str) -> str:
    space = Space.fit(_vectors(sample), correction)
    return write_arrays(f"{out}.npz", rarities=Surface(_texts(sample)).rarities(), **space._asdict())


def fit_translator(
    samples: list[list[Embedded]], lexicon: ChosenLexicon, other: Profile, encoder: EncoderSettings, out: str
) -> StoredTranslator:
    """The samples are of the lexicon's side and of the other."""
    own, others = map(Sample, map(_texts, samples), map(load_or_empty, (lexicon, other.lexicon)))
    vectors = other.correct(_vectors(samples[1]), others.sentences)
    tables = Translator.fit(own, others, vectors, partial(word_vectors, settings=encoder)).tables
    weight = TRANSLATED * len(vectors) / (len(vectors) + HALF_TRUSTED)
    return StoredTranslator(write_arrays(f"{out}.npz", **tables._asdict()), lexicon, other.lexicon, weight)


def correct_vectors(embedded: Embedded, profile: Profile, out: str) -> tuple[Matrix, Matrix]:
    """The corrected vectors, and their codes for the search."""
    vectors = profile.correct(embedded.vectors(), embedded.texts() if profile.translator else ())
    first = embedded.shard.first
    codes = Matrix.write(f"{out}.codes", Codes.of(vectors).codes, first)
    return Matrix.write(f"{out}.vectors", vectors.astype(np.float16), first), codes


def sketch_spelling(shard: Shard, profiles: list[Profile], out: str) -> Matrix:
    sketches = Surface(shard.read("text")["text"].to_pylist()).sketches(both_rarities(profiles).min(axis=0))
    return Matrix.write(f"{out}.codes", Codes.of(sketches).codes, shard.first)


def _texts(sample: list[Embedded]) -> list[str]:
    return [text for embedded in sample for text in embedded.texts()][:SAMPLE_ROWS]


def _vectors(sample: list[Embedded]) -> np.ndarray:
    return np.vstack([embedded.vectors() for embedded in sample])[:SAMPLE_ROWS]
