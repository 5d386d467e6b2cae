"""Train the main-text model. Needs LightGBM and trafilatura.

usage: python scripts/train_extractor.py PAGES.parquet... --sentences SENTENCES.tsv.xz --out model.npz [--hold-out]

Pages have `url`, `html`, and either `gold` text or `must` and `must_not` snippets. Sentences are `label<TAB>text`.
"""

import argparse
import zlib
from pathlib import Path
from urllib.parse import urlsplit

import lightgbm
import numpy as np
import pyarrow.parquet as pq
from extractor_examples import Example, made_up_examples, real_examples

from longtail.corpus.extraction.features import CONTEXT, FEATURES
from longtail.corpus.extraction.model import Forest, Model

FOLDS = 4
MADE_UP_PAGES = 2500
LEAVES = 24
FIRST_TREES, SECOND_TREES = 80, 80
BOOSTING = {
    "objective": "cross_entropy",
    "num_leaves": LEAVES,
    "learning_rate": 0.1,
    "feature_fraction": 0.3,
    "min_data_in_leaf": 60,
    "lambda_l2": 30,
    "max_bin": 63,
    "force_col_wise": True,
    "deterministic": True,
    "verbose": -1,
}


def host_hash(url: str) -> int:
    return zlib.crc32((urlsplit(url).hostname or "").removeprefix("www.").encode())


def is_held_out(url: str) -> bool:
    return host_hash(url) // FOLDS % 3 == 0


def fit(examples: list[Example], features: int, trees: int) -> Forest:
    """Train on the first `features` features. Light blocks are sampled, at a greater weight."""
    draw, rows, labels, weights = np.random.default_rng(0), [], [], []
    for example in examples:
        chosen = draw.random(len(example.weights)) < example.weights
        rows.append(example.page.features[:features, chosen].T)
        labels.append(example.labels[chosen])
        weights.append(example.weights[chosen].clip(1))
    data = lightgbm.Dataset(np.concatenate(rows), np.concatenate(labels), weight=np.concatenate(weights))
    return as_forest(lightgbm.train(BOOSTING, data, trees))


def as_forest(booster: lightgbm.Booster) -> Forest:
    splits = (booster.num_trees(), LEAVES - 1)
    forest = Forest(
        np.zeros(splits, np.int32),
        np.zeros(splits, np.float32),
        np.full(splits, ~0, np.int32),
        np.full(splits, ~0, np.int32),
        np.zeros((booster.num_trees(), LEAVES), np.float32),
    )

    def copy(tree: int, node: dict) -> int:
        if "leaf_value" in node:
            forest.leaves[tree, node.get("leaf_index", 0)] = node["leaf_value"]
            return ~node.get("leaf_index", 0)
        at = tree, node["split_index"]
        forest.features[at], forest.thresholds[at] = node["split_feature"], node["threshold"]
        forest.left[at], forest.right[at] = copy(tree, node["left_child"]), copy(tree, node["right_child"])
        return node["split_index"]

    for tree, dump in enumerate(booster.dump_model()["tree_info"]):
        copy(tree, dump["tree_structure"])
    return forest


def train(examples: list[Example]) -> Model:
    """The second forest learns from scores that the first gave to hosts it hadn't seen, as in use."""
    for fold in range(FOLDS):
        forest = fit([e for e in examples if host_hash(e.url) % FOLDS != fold], FEATURES - CONTEXT, FIRST_TREES)
        for example in examples:
            if host_hash(example.url) % FOLDS == fold:
                example.page.add_scores(forest.predict(example.page.features))
    return Model(fit(examples, FEATURES - CONTEXT, FIRST_TREES), fit(examples, FEATURES, SECOND_TREES))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pages", nargs="+", type=Path)
    parser.add_argument("--sentences", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--hold-out", action="store_true", help="leave out a third of the hosts, to measure on")
    arguments = parser.parse_args()
    rows = (row for path in arguments.pages for row in pq.read_table(path).to_pylist())
    real = [e for row in rows if not (arguments.hold_out and is_held_out(row["url"])) for e in real_examples(row)]
    train([*real, *made_up_examples(arguments.sentences, MADE_UP_PAGES)]).save(arguments.out)


if __name__ == "__main__":
    main()
