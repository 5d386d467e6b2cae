"""Boosted trees as plain arrays: LightGBM trains them, and is not needed to use them."""

from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from longtail.kernels import kernel, unsigned

_CHUNK = 128  # examples whose nodes, a byte each, fit a few vector registers
_LOWEST_BIN = -128  # CPUs compare signed bytes faster
_SPLIT = np.dtype([("feature", "u2"), ("number", "i1"), ("last_low_bin", "i1"), ("low", "i1"), ("high", "i1")])


class _Arrays(NamedTuple):
    features: np.ndarray
    thresholds: np.ndarray
    left: np.ndarray
    right: np.ndarray
    leaves: np.ndarray


class Trees(_Arrays):
    """A row for each tree. A split comes before its children, and the child `~n` is leaf n, up to 127."""

    def predict(self, features: np.ndarray) -> np.ndarray:
        """A probability for each column of `features`."""
        return _predict(features, *self._binned, self.leaves)

    @cached_property
    def _binned(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each feature's distinct thresholds, where they start, and each `_SPLIT`. LightGBM makes at most 255 bins."""
        used = np.rec.fromarrays(
            [self.features.ravel(), self.thresholds.ravel()], dtype=[("feature", "i4"), ("threshold", "f4")]
        )
        distinct, places = np.unique(used, return_inverse=True)
        starts = np.searchsorted(distinct["feature"], np.arange(self.features.max() + 2))
        bins = places.reshape(self.features.shape) - starts[self.features] + _LOWEST_BIN
        numbers = np.indices(bins.shape)[1]
        splits = np.rec.fromarrays([self.features, numbers, bins, self.left, self.right], _SPLIT).view(np.ndarray)
        # Both are filled up to fours: with thresholds that no value passes, and with splits that are long done.
        spare = -np.diff(starts) % 4
        thresholds = np.insert(distinct["threshold"], starts[1:].repeat(spare), np.inf)
        splits = np.pad(splits, ((0, 0), (0, -splits.shape[1] % 4)), "edge")
        return thresholds, starts + np.append(0, spare.cumsum()), splits

    @classmethod
    def from_lightgbm(cls, booster: Any) -> Self:
        leaves = booster.params["num_leaves"]
        splits = (booster.num_trees(), leaves - 1)
        trees = cls(
            np.zeros(splits, np.int32),
            np.zeros(splits, np.float32),
            np.full(splits, ~0, np.int32),
            np.full(splits, ~0, np.int32),
            np.zeros((booster.num_trees(), leaves), np.float32),
        )

        def copy(tree: int, node: dict) -> int:
            if "leaf_value" in node:
                trees.leaves[tree, node.get("leaf_index", 0)] = node["leaf_value"]
                return ~node.get("leaf_index", 0)
            at = tree, node["split_index"]
            trees.features[at], trees.thresholds[at] = node["split_feature"], node["threshold"]
            trees.left[at], trees.right[at] = copy(tree, node["left_child"]), copy(tree, node["right_child"])
            return node["split_index"]

        for tree, dump in enumerate(booster.dump_model()["tree_info"]):
            copy(tree, dump["tree_structure"])
        return trees


@kernel
def _predict(
    values: np.ndarray, thresholds: np.ndarray, starts: np.ndarray, splits: np.ndarray, leaves: np.ndarray
) -> np.ndarray:
    """Apply each split to a chunk of examples at once: that is more work than walking down a tree, but it vectorizes.

    Four thresholds or splits in one pass spare most loads and stores.
    """
    scores, nodes = np.zeros(values.shape[1], np.float32), np.empty(_CHUNK, np.int8)
    row, passed = np.zeros(_CHUNK, np.float32), np.empty(_CHUNK, np.int32)
    bins = np.empty((len(starts) - 1, _CHUNK), np.int8)
    for start in range(0, len(scores), _CHUNK):
        sums = scores[start : start + _CHUNK]
        for feature in range(len(bins)):
            for e in range(len(sums)):
                row[e] = values[feature, unsigned(start + e)]
            for e in range(_CHUNK):
                passed[e] = _LOWEST_BIN
            for at in range(starts[feature], starts[feature + 1], 4):
                a, b, c, d = thresholds[at], thresholds[at + 1], thresholds[at + 2], thresholds[at + 3]
                for e in range(_CHUNK):
                    passed[e] += np.int32(row[e] > a) + (row[e] > b) + (row[e] > c) + (row[e] > d)
            for e in range(_CHUNK):
                bins[feature, e] = passed[e]
        for tree in range(len(splits)):
            for e in range(_CHUNK):
                nodes[e] = 0
            for at in range(0, splits.shape[1], 4):
                first, second = _fields(splits[tree, at]), _fields(splits[tree, at + 1])
                third, fourth = _fields(splits[tree, at + 2]), _fields(splits[tree, at + 3])
                for e in range(_CHUNK):
                    node = _follow(second, bins, e, _follow(first, bins, e, nodes[e]))
                    nodes[e] = _follow(fourth, bins, e, _follow(third, bins, e, node))
            for e in range(len(sums)):
                sums[e] += leaves[tree, np.uint8(~nodes[e])]
    for e in range(len(scores)):
        scores[e] = 1 / (1 + np.exp(-scores[e]))
    return scores


@kernel
def _fields(split: np.record) -> tuple:
    """Read before a loop, which would otherwise not vectorize."""
    return split.feature, split.number, split.last_low_bin, split.low, split.high


@kernel
def _follow(split: tuple, bins: np.ndarray, example: int, node: int) -> int:
    feature, number, last_low_bin, low, high = split
    child = high if bins[feature, example] > last_low_bin else low
    return child if node == number else node
