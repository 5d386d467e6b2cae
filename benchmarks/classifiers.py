"""Trains classifiers on public tasks and scores them on their test sets.

    python -m benchmarks.classifiers DATA [emotion intensity formality toxicity] [--config SETTINGS.toml]

DATA/tasks holds emotion_ukr/, emotion_intensity_ukr/, formality.jsonl and toxicity_en.csv.
"""

import argparse
import tempfile
from collections.abc import Iterable
from pathlib import Path
from random import Random
from time import process_time

import longtail
from longtail.storage.sheets import write_sheet
from longtail.storage.userfiles import Row, read_rows

TASKS = ("emotion", "intensity", "formality", "toxicity")


def splits(task: str, tasks: Path, scratch: Path) -> tuple[Path, dict[str, Path]]:
    """The training table, and the test tables by name."""

    def table(name: str, rows: Iterable[Row]) -> Path:
        write_sheet(str(path := scratch / f"{name}.jsonl"), list(rows))
        return path

    if task == "formality":
        rows = list(read_rows(tasks / "formality.jsonl", ["text"]))
        tests = {lang: table(lang, (row for row in rows if row["lang"] == lang)) for lang in ("ru", "it")}
        return table("train", (row for row in rows if row["split"] == "train")), tests
    if task == "toxicity":
        rows = list({row["text"]: row for row in read_rows(tasks / "toxicity_en.csv", ["text"])}.values())
        Random(0).shuffle(rows)
        return table("train", rows[200:]), {"en": table("test", rows[:200])}
    folder = tasks / ("emotion_ukr" if task == "emotion" else "emotion_intensity_ukr")
    return folder / "train.csv", {"uk": folder / "test.csv"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("tasks", nargs="*", default=TASKS)
    parser.add_argument("--config")
    arguments = parser.parse_args()
    for task in arguments.tasks:
        with tempfile.TemporaryDirectory() as scratch:
            training, tests = splits(task, arguments.data / "tasks", Path(scratch))
            start = process_time()
            validated = longtail.classifier.train(training, f"{scratch}/model", config=arguments.config)
            print(f"{task}: trained in {process_time() - start:.0f} s of CPU; cross-validated {validated.macro}")
            for name, test in tests.items():
                scores = longtail.classifier.evaluate(f"{scratch}/model", test)
                print(f"  {name}, {scores.rows:,} rows: macro {scores.metric} {scores.macro}", flush=True)


if __name__ == "__main__":
    main()
