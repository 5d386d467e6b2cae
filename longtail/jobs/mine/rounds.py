"""Self-training: match the finalists, learn from the confident pairs, and score the finalists again."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from longtail.engines import Work
from longtail.jobs.mine.arrays import read_arrays, read_bundle, write_arrays, write_bundle
from longtail.jobs.mine.profiles import Profile
from longtail.mining.calibration import decide
from longtail.mining.encoders import embed_for_mining
from longtail.mining.evidence import ODD_LENGTH
from longtail.mining.learning import SEED, Sentences, learned_score
from longtail.mining.surface import Surface
from longtail.settings.mining import EncoderSettings

CONFIDENT = 0.8
FEWEST_TO_LEARN, MOST_TO_LEARN = 50, 8192


@dataclass(frozen=True)
class Matches:
    arrays: str  # rows, others and probability, best first
    confident: int
    copies: int
    strangers: int
    length_ratio: float


def match_in_rounds(
    work: Work,
    blocks: list[str],
    sides: list[Profile],
    rounds: int,
    seeds: Sequence[Sequence[str]],
    encoder: EncoderSettings,
) -> Matches:
    """`sides` and each seed have the small side first."""
    (matches,) = work.map("match", _match, [blocks], None, None, 0.0)
    seeded = work.map("embed seeds", _embed_seeds, [seeds], sides, encoder, gpu=True)[0] if seeds else None
    for _ in range(max(rounds, bool(seeds))):
        if not seeds and matches.confident < FEWEST_TO_LEARN:
            break
        (known,) = work.map("collect confident pairs", _collect, [matches], sides, seeded, bool(rounds))
        learned = work.map("rescore", _rescore, blocks, known, sides, unit="blocks")
        (matches,) = work.map("match", _match, [blocks], learned, known, matches.length_ratio)
    return matches


def _match(blocks: list[str], learned: list[str] | None, known: str | None, usual_ratio: float, out: str) -> Matches:
    rows, others, score, ratio, copies, strangers = _joined([f"{block}.npz" for block in blocks])
    score = score - ODD_LENGTH * abs(ratio - usual_ratio) + (_joined(learned)[0] if learned else 0)
    # A sentence that stands on both sides is in the wrong language on one of them, or in none.
    fair = np.flatnonzero(~np.isin(rows, rows[copies]) & ~np.isin(others, others[copies]) & ~strangers)
    seen = [read_arrays(f"{known}-{number}.npz", "rows")["rows"] if known else rows[:0] for number in range(2)]
    taught = np.isin(rows, seen[0]) | np.isin(others, seen[1])
    places, probability = decide(rows[fair], others[fair], score[fair], taught[fair])
    chosen = fair[places]
    confident = chosen[probability >= CONFIDENT]
    return Matches(
        write_arrays(f"{out}.npz", rows=rows[chosen], others=others[chosen], probability=probability),
        len(confident),
        copies=len(np.unique(rows[copies])),
        strangers=len(np.setdiff1d(rows[strangers], rows[~strangers])),
        length_ratio=float(np.median(ratio[confident])) if len(confident) else 0.0,
    )


def _embed_seeds(seeds: Sequence[Sequence[str]], sides: list[Profile], encoder: EncoderSettings, out: str) -> str:
    for number, (side, texts) in enumerate(zip(sides, zip(*seeds, strict=True), strict=True)):
        vectors = side.space().correct(embed_for_mining(texts, encoder))
        write_bundle(f"{out}-{number}", np.full(len(texts), SEED), list(texts), vectors)
    return out


def _collect(matches: Matches, sides: list[Profile], seeded: str | None, own: bool, out: str) -> str:
    """The seeds, and the confident pairs with the lowest rows, which are a fair sample."""
    *matched, _ = read_arrays(matches.arrays).values()
    sample = np.argsort(matched[0][: matches.confident * own])[:MOST_TO_LEARN]
    for number, side in enumerate(sides):
        rows = matched[number][sample]
        texts, vectors = side.read(rows)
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


def _joined(paths: list[str]) -> list[np.ndarray]:
    return [np.concatenate(parts) for parts in zip(*(read_arrays(path).values() for path in paths), strict=True)]
