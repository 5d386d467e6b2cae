"""A round of self-training: gather the confident pairs, learn from them, and score the candidates again."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa

from longtail.kernels import as_column, as_matrix
from longtail.mining.lexicons.extension import FOLDS, learn_lexicons
from longtail.mining.lexicons.lexicon import Lexicon
from longtail.mining.lexicons.translator import Translator
from longtail.mining.scoring.learning import Learner, Sentences
from longtail.mining.scoring.matching import ROWS, SEED
from longtail.mining.scoring.surface import Surface
from longtail.mining.scoring.translated import score_words
from longtail.mining.sides.glossing import StoredTranslator
from longtail.mining.sides.profiles import Profile, read_rarities
from longtail.mining.sides.shards import ENDS, Block, sentences_at
from longtail.settings.mining import EncoderSettings
from longtail.storage import files, scratch

FEWEST_TO_LEARN = 20
COLUMNS = ("row", "text", "vector")  # known pairs have them for each side, as `small_row` and so on


def embed_seeds(seeds: Sequence[Sequence[str]], profiles: list[Profile], encoder: EncoderSettings, out: str) -> str:
    sides = []
    for profile, texts in zip(profiles, zip(*seeds, strict=True), strict=True):
        vectors = profile.embed(texts, encoder).astype(np.float16)
        sides.append(pa.table([np.full(len(texts), SEED), texts, as_column(vectors)], COLUMNS))
    return scratch.write_table(f"{out}.parquet", _side_by_side(sides))


def gather_known(joined: list[list[str]], sample: str, seeds: str | None, out: str) -> str:
    """The sample of confident pairs with their sentences, and the seeds."""
    rows = files.read_table([sample], ROWS)
    confident = _side_by_side([sentences_at(paths, side) for paths, side in zip(joined, rows, strict=True)])
    known = pa.concat_tables([confident, files.read_table([seeds])]) if seeds else confident
    return scratch.write_table(f"{out}.parquet", known)


def rescore_block(item: tuple[Block, str, list[str]], known: str, profiles: list[Profile], out: str) -> str:
    """The block's candidates, given the files with their big-side sentences."""
    block, path, joined = item
    candidates = files.read_table([path])
    big_rows, right = np.unique(candidates["big_row"].to_numpy(), return_inverse=True)
    tables = block.read("text", "vector"), sentences_at(joined, big_rows)
    small, big = (_sentences(table, own.rarities()) for table, own in zip(tables, profiles, strict=True))
    learner = _learn(known, tuple(profile.arrays for profile in profiles))
    left = candidates["small_row"].to_numpy() - block.start
    learned = learner.score((small, big), left, right)
    if translator := profiles[0].translator or profiles[1].translator:
        step = 1 if profiles[0].translator else -1  # the translator's side comes first
        lexicons, folds = _learn_words(known, translator, ENDS[::step]), (block.start + left) % FOLDS
        texts = [table["text"] for table in tables]
        learned += _score_new_words(translator.load(), lexicons, texts[::step], (left, right)[::step], folds)
        learned -= candidates["score_of_words"].to_numpy()
    score = pa.array(np.float32(candidates["score"].to_numpy() + learned))
    return scratch.write_table(f"{out}.parquet", candidates.drop_columns("score").append_column("score", score))


@lru_cache(maxsize=1)  # a worker learns once a round, however many blocks it scores
def _learn(known: str, profiles: tuple[str, ...]) -> Learner:
    tables = (files.read_table([known], [f"{end}_{name}" for name in COLUMNS]).rename_columns(COLUMNS) for end in ENDS)
    small, big = map(_sentences, tables, map(read_rarities, profiles))
    return Learner((small, big))


def _score_new_words(
    translator: Translator,
    lexicons: list[Lexicon],
    texts: list[pa.ChunkedArray],
    pairs: Sequence[np.ndarray],
    folds: np.ndarray,
) -> np.ndarray:
    """What the pairs' words score once the translator is extended by the lexicon of their fold."""
    scores = np.zeros(len(folds), np.float32)
    for fold, lexicon in enumerate(lexicons):
        used, places = zip(*(np.unique(side[folds == fold], return_inverse=True) for side in pairs), strict=True)
        sides = [side.take(rows).to_pylist() for side, rows in zip(texts, used, strict=True)]
        scores[folds == fold] = score_words(translator, sides, places, lexicon)
    return scores


@lru_cache(maxsize=1)
def _learn_words(known: str, translator: StoredTranslator, ends: tuple[str, ...]) -> list[Lexicon]:
    pairs = files.read_table([known], ["small_row", "small_text", "big_text"]).to_pydict()
    rows, texts = np.array(pairs["small_row"]), [pairs[f"{end}_text"] for end in ends]
    return learn_lexicons(translator.load(), list(zip(*texts, strict=True)), np.where(rows == SEED, SEED, rows % FOLDS))


def _sentences(table: pa.Table, rarities: np.ndarray) -> Sentences:
    vectors = as_matrix(table["vector"], np.float16).astype(np.float32)
    return Sentences(table["row"].to_numpy(), Surface(table["text"].to_pylist()), vectors, rarities)


def _side_by_side(sides: Sequence[pa.Table]) -> pa.Table:
    return pa.table({f"{end}_{name}": side[name] for end, side in zip(ENDS, sides, strict=True) for name in COLUMNS})
