"""Scores each small-side sentence's neighbours, and keeps the best few as its candidates."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from longtail.kernels import as_matrix
from longtail.mining.scoring.evidence import Comparison, choose_weights, is_copy, meaning_level, score_neighbours
from longtail.mining.scoring.surface import Surface
from longtail.mining.scoring.translated import score_words
from longtail.mining.search.lists import unpack
from longtail.mining.sides.profiles import Profile, both_rarities
from longtail.mining.sides.shards import Block, sentences_at
from longtail.storage import scratch

BLOCK_ROWS = 8192
CANDIDATES = 4  # for each sentence of the small side


@dataclass(frozen=True)
class Candidates:
    """Those of a block, as `small_row`, `big_row`, `score`, `score_of_words`, `length_ratio` and two flags."""

    path: str
    copies: int  # the block's sentences that also stand on the big side
    foreign: int  # and those with no candidate in the right two languages


def list_neighbours(block: Block, out: str) -> str:
    rows, _ = unpack(as_matrix(block.read("neighbours")["neighbours"], np.int64))
    return scratch.write_table(f"{out}.parquet", pa.table({"big_row": rows[rows >= 0]}))


def score_block(item: tuple[Block, list[str]], profiles: list[Profile], out: str) -> Candidates:
    """The files have the `text` and `neighbours` of the block's neighbours."""
    block, joined = item
    small = block.read("text", "neighbours")
    neighbours, meaning = unpack(as_matrix(small["neighbours"], np.int64))
    found = neighbours >= 0
    left, (big_rows, right) = np.nonzero(found)[0], np.unique(neighbours[found], return_inverse=True)
    big = sentences_at(joined, big_rows)
    rivals, rivals_meaning = unpack(as_matrix(big["neighbours"], np.int64))
    texts = [table["text"].to_pylist() for table in (small, big)]

    compared = Comparison(Surface(texts[0]), Surface(texts[1]), both_rarities(profiles), left, right)
    weights = choose_weights(any(profile.translator for profile in profiles))
    score, is_alike = score_neighbours(compared, meaning, found, meaning_level(rivals_meaning, rivals >= 0), weights)
    of_words = np.zeros_like(score)
    if translator := profiles[0].translator:
        of_words = score_words(translator.load(), texts, (left, right))
    elif translator := profiles[1].translator:
        of_words = score_words(translator.load(), texts[::-1], (right, left))
    score += of_words
    ratio = compared.length_ratio()
    ranked = np.lexsort((weights.odd_length * abs(ratio) - score, left))
    best = ranked[np.arange(len(ranked)) - np.searchsorted(left, left) < CANDIDATES]

    left, right, copies = left[best], right[best], is_alike[best]
    copies[copies] = [is_copy(texts[0][a], texts[1][b]) for a, b in zip(left[copies], right[copies], strict=True)]
    foreign = _are_foreign(texts[0], left, *profiles) | _are_foreign(texts[1], right, *profiles[::-1])
    rows = {"small_row": block.start + left, "big_row": big_rows[right]}
    scores = {"score": np.float32(score[best]), "score_of_words": np.float32(of_words[best])}
    evidence = {"length_ratio": ratio[best], "is_copy": copies, "is_foreign": foreign}
    path = scratch.write_table(f"{out}.parquet", pa.table(rows | scores | evidence))
    return Candidates(path, len(np.unique(left[copies])), len(np.setdiff1d(left[foreign], left[~foreign])))


def _are_foreign(texts: list[str], places: np.ndarray, own: Profile, other: Profile) -> np.ndarray:
    distinct, back = np.unique(places, return_inverse=True)
    return own.are_foreign([texts[place] for place in distinct], other)[back]
