"""Accuracy and CPU time of `annotate aggregate`, next to crowd-kit's Dawid-Skene.

python -m benchmarks.aggregation FOLDER    with a label.csv and a truth.csv in each of its folders; needs crowd-kit
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.usage import cpu_seconds

SIMULATED = (10_000, 100_000, 1_000_000)  # items
OURS = ["-m", "longtail", "annotate", "aggregate"]
CROWD_KIT = """
import sys, pandas as pd
from crowdkit.aggregation import DawidSkene
model = DawidSkene().fit(pd.read_csv(sys.argv[1]).rename(columns={"item": "task"}))
pd.DataFrame({"label": model.labels_, "confidence": model.probas_.max(axis=1)}).to_csv(sys.argv[3], index_label="item")
"""


def run(program: list[str], folder: Path, out: Path) -> tuple[float, float]:
    """A whole process's accuracy and CPU time."""
    seconds = cpu_seconds([sys.executable, *program, folder / "label.csv", "--out", out])
    both = pd.read_csv(folder / "truth.csv").merge(pd.read_csv(out), on="item", how="left")
    return (both["truth"] == both["label"]).mean(), seconds


def compare(folder: Path, out: Path) -> None:
    ours, our_time = run(OURS, folder, out)
    theirs, their_time = run(["-c", CROWD_KIT], folder, out)
    plain, _ = run([*OURS, "--method", "majority"], folder, out)
    speeds = f"{our_time:9.2f}{their_time:10.2f}{their_time / our_time:9.1f}x"
    print(f"{folder.name:20}{ours:9.4f}{theirs:10.4f}{plain:10.4f}{speeds}", flush=True)


def simulate(folder: Path, items: int) -> Path:
    """Five labels, and five votes an item from 500 annotators who are right 30% to 95% of the time."""
    random = np.random.default_rng(0)
    truth, skill, item = random.integers(5, size=items), random.uniform(0.3, 0.95, 500), np.repeat(np.arange(items), 5)
    worker = random.integers(100, size=len(item)) * 5 + np.arange(len(item)) % 5
    label = (truth[item] + (random.random(len(item)) > skill[worker]) * random.integers(1, 5, len(item))) % 5
    folder.mkdir()
    pd.DataFrame({"item": item, "worker": worker, "label": label}).to_csv(folder / "label.csv", index=False)
    pd.DataFrame({"truth": truth}).to_csv(folder / "truth.csv", index_label="item")
    return folder


def main() -> None:
    print(" " * 21 + "accuracy crowd-kit  majority  seconds crowd-kit  speed-up")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        folders = sorted(path.parent for path in Path(sys.argv[1]).glob("*/truth.csv"))
        for folder in [*folders, *(simulate(scratch / f"simulated {5 * n:,}", n) for n in SIMULATED)]:
            compare(folder, scratch / "labels.csv")


if __name__ == "__main__":
    main()
