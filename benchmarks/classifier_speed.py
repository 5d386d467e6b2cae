"""CPU time of whole `classifier` commands at three sizes, next to scikit-learn's usual pipeline on TF-IDF.

    python -m benchmarks.classifier_speed DATA [ROWS...] [--no-encoders]

DATA/tasks/emotion_ukr holds the tables. One of more rows than they have is made of their words, label by label.
"""

import argparse
import sys
import tempfile
from collections import defaultdict
from operator import itemgetter
from pathlib import Path
from random import Random

import numpy as np
from sklearn.metrics import f1_score

from benchmarks.usage import cpu_seconds
from longtail.storage.sheets import write_sheet
from longtail.storage.userfiles import Row, read_rows

LABELS = ["anger", "disgust", "fear", "joy", "sadness", "surprise"]
LEVELS = itemgetter(*LABELS)
# Class weights and cross-validated thresholds, as ours has.
PEER_TRAIN = """
import sys, joblib, pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import TunedThresholdClassifierCV
table, grams = pd.read_csv(sys.argv[1]), TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 5), sublinear_tf=True)
counts, model = grams.fit_transform(table["text"]), LogisticRegression(C=2, class_weight="balanced", solver="liblinear")
fit = lambda label: TunedThresholdClassifierCV(model, scoring="f1", cv=int(min(5, label.sum()))).fit(counts, label)
joblib.dump((grams, {name: fit(table[name]) for name in table.columns[2:]}), sys.argv[2])
"""
PEER_PREDICT = """
import sys, joblib, pandas as pd
(grams, models), table = joblib.load(sys.argv[1]), pd.read_csv(sys.argv[2])
counts = grams.transform(table["text"])
table.assign(**{name: model.predict(counts) for name, model in models.items()}).to_csv(sys.argv[3], index=False)
"""


def resized(rows: list[Row], size: int) -> list[Row]:
    if size < len(rows):  # two of each label, so that the peer can make folds
        first = [row for label in LABELS for row in [row for row in rows if row[label] == "1"][:2]]
        return (first + rows[-size:])[:size]
    random, words = Random(0), defaultdict(list)
    for row in rows:
        words[LEVELS(row)] += row["text"].split()
    return rows + [
        row | {"text": " ".join(random.choices(words[LEVELS(row)], k=len(row["text"].split())))}
        for row in random.choices(rows, k=size - len(rows))
    ]


def levels(path: Path) -> np.ndarray:
    return np.array(list(map(LEVELS, read_rows(path, LABELS)))).astype(int)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("rows", type=int, nargs="*")
    parser.add_argument("--no-encoders", action="store_true", help="leave out the default recipe, which takes longest")
    arguments = parser.parse_args()
    folder, ours = arguments.data / "tasks/emotion_ukr", ["-m", "longtail", "classifier"]
    training, testing = (list(read_rows(folder / f"{name}.csv", ["text"])) for name in ("train", "test"))
    print(f"{'rows':>7} {'':14}{'train':>8}{'predict':>8}{'macro F1':>9}")
    for size in arguments.rows or [50, len(training), 10 * len(training)]:
        with tempfile.TemporaryDirectory() as scratch:
            train, test, out, model, peer = (Path(scratch, name) for name in ("a.csv", "b.csv", "c.csv", "m", "p"))
            write_sheet(str(train), resized(training, size))
            write_sheet(str(test), resized(testing, size * len(testing) // len(training)))
            predict = [*ours, "predict", model, test, "--out", out]
            recipes: dict[str, tuple[list, list]] = {
                "scikit-learn": (["-c", PEER_TRAIN, train, peer], ["-c", PEER_PREDICT, peer, test, out]),
                "n-grams only": ([*ours, "train", train, "--out", model, "--encoders", ""], predict),
            }
            if not arguments.no_encoders:
                recipes["default"] = ([*ours, "train", train, "--out", model], predict)
            for name, commands in recipes.items():
                seconds = "".join(f"{cpu_seconds([sys.executable, *command]):8.1f}" for command in commands)
                score = f1_score(levels(test), levels(out), average="macro", zero_division=0)
                print(f"{size:7,} {name:14}{seconds}{score:9.3f}", flush=True)


if __name__ == "__main__":
    main()
