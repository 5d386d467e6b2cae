"""Self-training: match the finalists, learn from the confident pairs, and score the finalists again."""

from collections.abc import Sequence

import numpy as np

from longtail.engines import Work
from longtail.jobs.mine.arrays import read_arrays, read_bundle, write_arrays, write_bundle
from longtail.jobs.mine.contest import ROWS
from longtail.jobs.mine.joins import answers, look_up
from longtail.jobs.mine.matches import Matches, match
from longtail.jobs.mine.profiles import Profile
from longtail.mining.encoders import embed_for_mining
from longtail.mining.learning import SEED, Sentences, learned_score
from longtail.mining.surface import Surface
from longtail.settings.mining import EncoderSettings
from longtail.storage import files

FEWEST_TO_LEARN = 20


def match_in_rounds(
    work: Work,
    blocks: list[str],
    sides: list[Profile],
    rounds: int,
    seeds: Sequence[Sequence[str]],
    encoder: EncoderSettings,
) -> Matches:
    """`sides` and each seed have the small side first."""
    matches = match(work, [(block, None) for block in blocks], None, 0.0)
    seeded = work.map("embed seeds", _embed_seeds, [seeds], sides, encoder, gpu=True)[0] if seeds else None
    indexes = [own.side.index("row", "text", "vector") for own in sides]
    for _ in range(max(rounds, bool(seeds))):
        if not seeds and matches.sampled < FEWEST_TO_LEARN:
            break
        fetched = [
            look_up(work, "fetch confident pairs", [[matches.sample]], column, index)[0]
            for column, index in zip(ROWS, indexes, strict=True)
        ]
        (known,) = work.map("collect confident pairs", _collect, [fetched], matches.sample, sides, seeded, bool(rounds))
        learned = work.map("rescore", _rescore, blocks, known, sides, unit="blocks")
        matches = match(work, list(zip(blocks, learned, strict=True)), known, matches.length_ratio)
    return matches


def _embed_seeds(seeds: Sequence[Sequence[str]], sides: list[Profile], encoder: EncoderSettings, out: str) -> str:
    for number, (side, texts) in enumerate(zip(sides, zip(*seeds, strict=True), strict=True)):
        vectors = side.space().correct(embed_for_mining(texts, encoder))
        write_bundle(f"{out}-{number}", np.full(len(texts), SEED), list(texts), vectors)
    return out


def _collect(
    fetched: list[list[str]], sample: str, sides: list[Profile], seeded: str | None, own: bool, out: str
) -> str:
    """The seeds, and the sample of our `own` confident pairs."""
    pairs = files.read_table([sample])[: None if own else 0]
    for number, side in enumerate(sides):
        rows = pairs[ROWS[number]].to_numpy()
        texts, vectors = side.unpack(answers(fetched[number], rows))
        if seeded:
            seed_rows, seed_texts, seed_vectors = read_bundle(f"{seeded}-{number}")
            rows, texts, vectors = np.r_[rows, seed_rows], texts + seed_texts, np.vstack([vectors, seed_vectors])
        write_bundle(f"{out}-{number}", rows, texts, vectors)
    return out


def _rescore(block: str, known: str, sides: list[Profile], out: str) -> str:
    def load(prefix: str, number: int) -> Sentences:
        rows, texts, vectors = read_bundle(f"{prefix}-{number}")
        return Sentences(rows, Surface.of(texts), vectors, sides[number].rarities())

    left, right = load(block, 0), load(block, 1)
    rows, others = read_arrays(f"{block}.npz", "rows", "others").values()
    places = np.searchsorted(left.rows, rows), np.searchsorted(right.rows, others)
    return write_arrays(f"{out}.npz", score=learned_score((load(known, 0), load(known, 1)), (left, right), *places))
