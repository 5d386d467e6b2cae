"""Picks texts that are uncertain and representative: the best of each cluster, in k-means weighted by doubt."""

from collections.abc import Sequence

import numpy as np

from longtail.mining.vectors import unit

DIMENSIONS, ROUNDS, CHUNK = 512, 5, 2048


def pick(texts: Sequence[str], doubts: Sequence[float], count: int) -> list[int]:
    """The places of `count` texts."""
    if len(texts) <= count:
        return list(range(len(texts)))
    vectors, weights = unit(np.array(list(map(_trigrams, texts)))), np.array(doubts, np.float32)
    centres = vectors[_far_apart(vectors, weights, count)]
    for _ in range(ROUNDS):
        starts = range(0, len(texts), CHUNK)
        cluster = np.concatenate([(vectors[start : start + CHUNK] @ centres.T).argmax(axis=1) for start in starts])
        centres = np.zeros_like(centres)
        np.add.at(centres, cluster, vectors * weights[:, None])
        centres = unit(centres)
    by_merit = np.argsort(-weights * (vectors * centres[cluster]).sum(axis=1), kind="stable")
    leads = np.zeros(len(texts), bool)
    leads[np.unique(cluster[by_merit], return_index=True)[1]] = True
    return by_merit[np.argsort(~leads, kind="stable")][:count].tolist()  # runners-up stand in for empty clusters


def _far_apart(vectors: np.ndarray, weights: np.ndarray, count: int) -> list[int]:
    distances, chosen = np.ones(len(vectors), np.float32), []
    for _ in range(count):
        chosen.append(int((distances * weights).argmax()))
        distances = np.minimum(distances, 1 - vectors @ vectors[chosen[-1]])
    return chosen


def _trigrams(text: str) -> np.ndarray:
    """Hashed character trigrams, which need no tokenizer."""
    points = np.frombuffer(f" {text.lower()} ".encode("utf-32-le", "replace"), np.uint32)
    hashes = ((points[:-2] * 1_000_003 + points[1:-1]) * 1_000_003 + points[2:]) * np.uint32(2_654_435_761)
    return np.sqrt(np.bincount((hashes >> 16) % DIMENSIONS, minlength=DIMENSIONS), dtype=np.float32)
