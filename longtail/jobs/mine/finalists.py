"""Scores each small-side sentence's neighbours, and keeps the best few with all that later rounds need."""

import numpy as np

from longtail.engines import Work
from longtail.jobs.mine.arrays import write_arrays, write_bundle
from longtail.jobs.mine.neighbours import Neighbours, lists_at
from longtail.jobs.mine.profiles import Profile
from longtail.mining import evidence
from longtail.mining.evidence import Comparison, is_copy, rival_level
from longtail.mining.neighbours import unpack
from longtail.mining.strangers import are_strangers
from longtail.mining.surface import Surface

BLOCK_ROWS = 8192
FINALISTS = 4
SPELLING_RIVALS = 8
LEAST_COPY_SPELLING = 0.5


def find_finalists(work: Work, small: Profile, big: Profile, neighbours: Neighbours) -> list[str]:
    """For each block a prefix. Its `.npz` has the pairs' numbers, and `-0` and `-1` have each side's sentences."""
    blocks = [(first, min(first + BLOCK_ROWS, len(small.side))) for first in range(0, len(small.side), BLOCK_ROWS)]
    sizes = [end - first for first, end in blocks]
    return work.map("score", _score, blocks, small, big, neighbours, sizes=sizes, unit="sentences")


def _score(block: tuple[int, int], small: Profile, big: Profile, neighbours: Neighbours, out: str) -> str:
    rows, rarities = np.arange(*block), np.stack([small.rarities(), big.rarities()])
    others, meaning = unpack(lists_at(neighbours.forward, rows))
    found = others >= 0
    targets, right = np.unique(others[found], return_inverse=True)
    left = np.nonzero(found)[0]
    back, back_meaning = unpack(lists_at(neighbours.backward, targets))
    texts = [side.side.table(wanted)["text"].to_pylist() for side, wanted in ((small, rows), (big, targets))]

    compared = Comparison(Surface.of(texts[0]), Surface.of(texts[1]), rarities)
    spelling = np.zeros_like(meaning)
    spelling[found] = compared.spelling(left, right)
    ratio = compared.length_ratio(left, right)
    score = (
        evidence.MEANING * meaning[found]
        - evidence.MEANING_OF_RIVALS * (rival_level(meaning, found)[left] + rival_level(back_meaning, back >= 0)[right])
        + evidence.SPELLING * spelling[found]
        - evidence.SPELLING_OF_RIVALS * rival_level(spelling, found)[left]
        + compared.form(left, right)
    )
    order = np.lexsort((evidence.ODD_LENGTH * abs(ratio) - score, left))
    best = order[np.arange(len(order)) - np.searchsorted(left, left) < FINALISTS]
    kept, places = np.unique(right[best], return_inverse=True)
    left, right, texts[1] = left[best], places, [texts[1][place] for place in kept]
    rivals = _spelling_of_rivals(small, Surface.of(texts[1]), back[kept, :SPELLING_RIVALS], rarities)

    copies = spelling[found][best] > LEAST_COPY_SPELLING
    copies[copies] = [is_copy(texts[0][a], texts[1][b]) for a, b in zip(left[copies], right[copies], strict=True)]
    strangers = []
    for number, (own, other, wanted) in enumerate(((small, big, rows), (big, small, targets[kept]))):
        strangers.append(are_strangers(texts[number], own.side.label, own.shares, other.side.label))
        write_bundle(f"{out}-{number}", wanted, *own.read(wanted))
    write_arrays(
        f"{out}.npz",
        rows=rows[left],
        others=targets[kept][right],
        score=(score[best] - evidence.SPELLING_OF_RIVALS * rivals[right]).astype(np.float32),
        ratio=ratio[best],
        copies=copies,
        strangers=strangers[0][left] | strangers[1][right],
    )
    return out


def _spelling_of_rivals(small: Profile, targets: Surface, back: np.ndarray, rarities: np.ndarray) -> np.ndarray:
    """How much each target's own neighbours, in whatever block they are, resemble it in spelling."""
    sources, left = np.unique(back[back >= 0], return_inverse=True)
    compared = Comparison(Surface.of(small.side.table(sources)["text"].to_pylist()), targets, rarities)
    spelling = np.zeros(back.shape, np.float32)
    spelling[back >= 0] = compared.spelling(left, np.nonzero(back >= 0)[0])
    return rival_level(spelling, back >= 0)
