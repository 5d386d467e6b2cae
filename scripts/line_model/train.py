"""Trains the line model that ships in the package.

python -m scripts.line_model.train DATA longtail/filters/quality/line_model.npz
"""

import logging
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np

from longtail.filters.quality.network import Network
from longtail.settings.quality import CATEGORIES
from longtail.storage.userfiles import read_rows
from longtail.training.lines.evaluate import calibrate, measure
from longtail.training.lines.examples import CLEAN, JUNK, Example, Line
from longtail.training.lines.fit import common_cues, fit, untrained
from scripts.line_model.compose import MADE, Composer
from scripts.line_model.languages import language_fold, read_dialogue, read_languages
from scripts.line_model.pages import read_pages


def read_inspection(data: Path, held_out: bool) -> list[dict]:
    """One half of the documents that speakers judged. Each is a line or two: its start and its end."""
    rows = read_rows(data / "tasks" / "web_inspection.jsonl.xz", ["id", "lang", "text", "unnatural", "porn"])
    half = [row for row in rows if int(row["id"][-1], 16) % 2 == held_out]
    return [row | {"lines": row["text"].split("\n..........\n")} for row in half]


def inspected(data: Path, fold: int | None) -> Iterator[Example]:
    for row in read_inspection(data, held_out=False):
        if language_fold(row["lang"]) != fold:
            label = CATEGORIES.index("offensive") if int(row["porn"]) else JUNK if int(row["unnatural"]) else CLEAN
            yield Example(row["id"], [Line(text, label, MADE) for text in row["lines"]])


def train(data: Path, pages: Sequence[Example], tuning: Sequence[Example], fold: int | None = None) -> Network:
    """With a `fold`, its languages and passages are left out."""
    languages, snippets = read_languages(data, fold), list(inspected(data, fold))
    composer = Composer(pages, languages, read_dialogue(data, fold), Random(0))
    examples = [Example("", lines) for _ in range(2) for lines in composer.documents() if lines] + snippets
    phrases = [Line(text) for language in languages.values() for kind in language.phrases.values() for text in kind]
    cues = np.union1d(common_cues(pages, min_sites=12), common_cues([Example("", phrases)], min_sites=1))
    return calibrate(fit(untrained(), examples, cues, steps=5000, rate=0.006), tuning)


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO)
    data, out = map(Path, sys.argv[1:])
    parts = read_pages(data)
    tuning = [page.labelled() for page in parts["tune"] if page.labels]
    network = train(data, [page.weakly_labelled() for page in parts["train"]], tuning)
    out.write_bytes(network.to_bytes())
    print("On the tuning sites:", measure(network, tuning))
