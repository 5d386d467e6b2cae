"""Boosted trees that score the blocks of a page, as plain arrays."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from longtail.corpus.extraction import MODEL_PATH
from longtail.corpus.extraction.features import FEATURES
from longtail.errors import LongtailError
from longtail.kernels import kernel

FORMAT_VERSION = 1
_CHUNK = 1024  # blocks whose features stay in the cache together


class Model(NamedTuple):
    """A row for each tree. A split comes before its children, and the child `~n` is leaf n."""

    features: np.ndarray
    thresholds: np.ndarray
    left: np.ndarray
    right: np.ndarray
    leaves: np.ndarray

    def predict(self, features: np.ndarray) -> np.ndarray:
        """Each block's probability of being main text."""
        return _predict(features, *self)

    def save(self, path: Path) -> None:
        np.savez_compressed(path, format=np.array([FORMAT_VERSION, FEATURES]), **self._asdict())


@cache
def load_model(path: Path = MODEL_PATH) -> Model:
    with np.load(path) as arrays:
        if arrays["format"].tolist() != [FORMAT_VERSION, FEATURES]:
            raise LongtailError(f"{path} was trained for another version of Longtail: reinstall, or train it again.")
        return Model(*(arrays[name] for name in Model._fields))


@kernel
def _predict(
    values: np.ndarray,
    features: np.ndarray,
    thresholds: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    leaves: np.ndarray,
) -> np.ndarray:
    """Apply each split to all blocks at once: that is more work than walking down a tree, but it vectorizes."""
    scores, nodes = np.zeros(values.shape[1], np.float32), np.empty(_CHUNK, np.int32)
    for start in range(0, len(scores), _CHUNK):
        sums = scores[start : start + _CHUNK]
        for tree in range(len(features)):
            nodes[: len(sums)] = 0
            for split in range(features.shape[1]):
                row, threshold = values[features[tree, split], start:], thresholds[tree, split]
                low, high, here = left[tree, split], right[tree, split], np.int32(split)
                for b in range(len(sums)):
                    child = high if row[b] > threshold else low
                    nodes[b] = child if nodes[b] == here else nodes[b]
            for b in range(len(sums)):
                sums[b] += leaves[tree, ~nodes[b]]
    for b in range(len(scores)):
        scores[b] = 1 / (1 + np.exp(-scores[b]))
    return scores
