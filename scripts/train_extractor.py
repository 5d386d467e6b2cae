"""Train the main-text model. Needs LightGBM and trafilatura.

usage: python scripts/train_extractor.py PAGES.parquet... --sentences SENTENCES.tsv.xz --out model.npz [--hold-out]

Pages have `url`, `html`, and either `gold` text or `must` and `must_not` snippets. Sentences are `label<TAB>text`.
"""

import argparse
from pathlib import Path

import lightgbm
import numpy as np
import pyarrow.parquet as pq
from extractor_examples import Example, is_held_out, made_up_examples, real_examples

from longtail.corpus.extraction.model import Model

MADE_UP_PAGES = 3000
LEAVES = 24
TREES = 200
BOOSTING = {
    "objective": "cross_entropy",
    "num_leaves": LEAVES,
    "learning_rate": 0.1,
    "feature_fraction": 0.2,
    "min_data_in_leaf": 60,
    "lambda_l2": 30,
    "max_bin": 63,
    "force_col_wise": True,
    "deterministic": True,
    "verbose": -1,
}


def train(examples: list[Example]) -> Model:
    """Blocks that weigh less than 1 are sampled instead, which saves two thirds of the time."""
    draw, rows, labels, weights = np.random.default_rng(0), [], [], []
    for example in examples:
        chosen = draw.random(len(example.weights)) < example.weights
        rows.append(example.page.features[:, chosen].T)
        labels.append(example.labels[chosen])
        weights.append(example.weights[chosen].clip(1))
    data = lightgbm.Dataset(np.concatenate(rows), np.concatenate(labels), weight=np.concatenate(weights))
    return as_model(lightgbm.train(BOOSTING, data, TREES))


def as_model(booster: lightgbm.Booster) -> Model:
    splits = (booster.num_trees(), LEAVES - 1)
    model = Model(
        np.zeros(splits, np.int32),
        np.zeros(splits, np.float32),
        np.full(splits, ~0, np.int32),
        np.full(splits, ~0, np.int32),
        np.zeros((booster.num_trees(), LEAVES), np.float32),
    )

    def copy(tree: int, node: dict) -> int:
        if "leaf_value" in node:
            model.leaves[tree, node.get("leaf_index", 0)] = node["leaf_value"]
            return ~node.get("leaf_index", 0)
        at = tree, node["split_index"]
        model.features[at], model.thresholds[at] = node["split_feature"], node["threshold"]
        model.left[at], model.right[at] = copy(tree, node["left_child"]), copy(tree, node["right_child"])
        return node["split_index"]

    for tree, dump in enumerate(booster.dump_model()["tree_info"]):
        copy(tree, dump["tree_structure"])
    return model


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
