"""Train the main-text model. Needs LightGBM.

usage: python scripts/train_extractor.py PAGES.parquet... --sentences SENTENCES.tsv.xz --out model.npz [--hold-out]

Pages have `url`, `html`, and either `gold` text or `must` and `must_not` snippets. Sentences are `label<TAB>text`.
"""

import argparse
import lzma
import random
import re
import zlib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import lightgbm
import numpy as np
import pyarrow.parquet as pq
from made_up_pages import MadeUpPage

from longtail.corpus.extraction.charsets import to_utf8
from longtail.corpus.extraction.features import CONTEXT, FEATURES, Description, describe
from longtail.corpus.extraction.lines import clean_lines
from longtail.corpus.extraction.model import Forest, Model
from longtail.corpus.extraction.parsing import parse

FOLDS = 4
MADE_UP_PAGES = 1500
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
WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]|[^\W\u3040-\u30ff\u4e00-\u9fff]+")


@dataclass
class Example:
    url: str
    page: Description
    labels: np.ndarray
    weights: np.ndarray  # 0 where the label is unknown


def host_hash(url: str) -> int:
    return zlib.crc32((urlsplit(url).hostname or "").removeprefix("www.").encode())


def is_held_out(url: str) -> bool:
    return host_hash(url) // FOLDS % 3 == 0


def block_texts(page: Description) -> list[str]:
    text, blocks = page.page.text.tobytes(), page.page.blocks
    spans = zip(blocks["start"].tolist(), blocks["end"].tolist(), strict=True)
    return [" ".join(clean_lines(text[start:end].decode(errors="replace")).split()) for start, end in spans]


def label_by_gold(page: Description, gold: str) -> tuple[np.ndarray, np.ndarray]:
    """A block's label is the share of its words that lie in a run of four which the gold text has too."""
    blocks = [WORD.findall(text.lower()) for text in block_texts(page)]
    words, wanted = [word for block in blocks for word in block], WORD.findall(gold.lower())
    runs = set(zip(wanted, wanted[1:], wanted[2:], wanted[3:], strict=False))
    starts = [run in runs for run in zip(words, words[1:], words[2:], words[3:], strict=False)]
    covered = np.convolve(starts or [0], np.ones(4)) > 0
    sizes = np.array([len(block) for block in blocks])
    labels = np.bincount(np.repeat(np.arange(len(blocks)), sizes), covered[: len(words)], len(blocks)) / sizes.clip(1)
    labels = np.clip(2 * labels - 0.6, 0, 1)  # a few shared words are chance
    is_found = labels @ sizes > 0.5 * len(wanted)  # else the gold text came from scripts
    return labels, is_found * (sizes > 0) * (sizes.clip(max=150) + 2) / (len(wanted) + 200) * 100


def label_by_snippets(page: Description, must: list[str], must_not: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Snippets label their own blocks and, more weakly, the like blocks between two wanted ones."""
    texts = block_texts(page)
    labels, weights = np.zeros(len(texts)), np.zeros(len(texts))
    places = {s: [b for b, text in enumerate(texts) if " ".join(s.split()) in text] for s in must + must_not}
    wanted = [places[snippet][0] for snippet in must if len(places[snippet]) == 1]
    if wanted:
        span = np.arange(min(wanted), max(wanted) + 1)
        alike = span[np.isin(page.groups[span], page.groups[wanted])]
        labels[alike], weights[alike] = 1, min(2, 20 / len(alike))
        weights[wanted] = 12
    for snippet in must_not:
        labels[places[snippet]], weights[places[snippet]] = 0, 12 / max(len(places[snippet]), 1)
    return labels, weights


def real_examples(paths: list[Path]) -> list[Example]:
    examples = []
    for row in (row for path in paths for row in pq.read_table(path).to_pylist()):
        if page := describe(parse(to_utf8(row["html"], None))):
            by_gold = row["gold"] is not None
            labelled = (
                label_by_gold(page, row["gold"]) if by_gold else label_by_snippets(page, row["must"], row["must_not"])
            )
            examples.append(Example(row["url"], page, *labelled))
    return examples


def made_up_examples(path: Path) -> list[Example]:
    sentences = defaultdict(list)
    with lzma.open(path, "rt", encoding="utf-8") as file:
        for line in file:
            label, text = line.rstrip("\n").split("\t", 1)
            sentences[label].append(text)
    # Half of the pages draw a script first, so that Thai and Chinese aren't lost among Latin languages.
    scripts = defaultdict(list)
    for label in sentences:
        scripts[label[-4:]].append(label)
    draw, examples = random.Random(0), []
    for seed in range(MADE_UP_PAGES):
        label = draw.choice(draw.choice(list(scripts.values())) if seed % 2 else list(sentences))
        made_up = MadeUpPage(sentences[label], sentences["eng_Latn"], seed)
        page, lines = describe(parse(made_up.html.encode())), {" ".join(clean_lines(t).split()) for t in made_up.lines}
        assert page
        labels = np.array([text in lines for text in block_texts(page)], float)
        examples.append(
            Example(f"http://{seed}.example", page, labels, (page.lengths + 40) / (page.lengths.sum() + 500) * 15)
        )
    return examples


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
    real = [e for e in real_examples(arguments.pages) if not (arguments.hold_out and is_held_out(e.url))]
    train(real + made_up_examples(arguments.sentences)).save(arguments.out)


if __name__ == "__main__":
    main()
