"""Trains the line model that ships in the package.

python -m scripts.line_model.train DATA longtail/filters/quality/line_model.npz
"""

import logging
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import Self

import numpy as np

from longtail.filters.quality.network import Network
from longtail.settings.quality import CATEGORIES
from longtail.storage.userfiles import read_rows
from longtail.training.lines.evaluate import calibrate, measure
from longtail.training.lines.examples import CLEAN, JUNK, Example, Line
from longtail.training.lines.fit import common_cues, fit, untrained
from scripts.line_model.compose import MADE, Composer
from scripts.line_model.languages import Language, language_fold, read_dialogue, read_languages
from scripts.line_model.pages import SHIPPABLE, Page, read_pages

MORE_JUNK = 1.3  # in odds: crawled pages have more than the pages that were picked for extraction benchmarks
# An extractor has seen a line's markup, but not read its words. These keep the cut from lowering its F1.
HEAD_START = {"formatting": 6, "citation": 6, "navigation": 6, "metadata": 6, "spam": 2, "contact": 2, "legal": 2}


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


@dataclass(frozen=True)
class WebText:
    pages: list[Example]
    extracted: list[Example]
    tuning: list[Example]  # to calibrate on

    @classmethod
    def of(cls, parts: dict[str, list[Page]]) -> Self:
        pages = [page.weakly_labelled() for page in parts["train"]]
        extracted = [page.weakly_extracted(whole) for page, whole in zip(parts["train"], pages, strict=True)]
        tuning = parts["tune"] + [page for page in parts["test"] if page.source in SHIPPABLE and not page.final]
        return cls(pages, extracted, [page.labelled() for page in tuning if page.labels])


def phrase_cues(languages: Iterable[Language]) -> np.ndarray:
    """The cues of template phrases, without those that are everyday words."""
    phrases, prose = [], []
    for language in languages:
        if language.phrases:
            phrases += [Line(text) for kind in language.phrases.values() for text in kind]
            prose += [Example(str(part), [*map(Line, language.sentences[part::8])]) for part in range(8)]
    return np.setdiff1d(common_cues([Example("", phrases)], min_sites=1), common_cues(prose, min_sites=2))


def as_in_a_crawl(example: Example) -> Example:
    lines = [line if line.label == CLEAN else replace(line, weight=MORE_JUNK * line.weight) for line in example.lines]
    return Example(example.site, lines)


def train(data: Path, web: WebText, fold: int | None = None) -> Network:
    """With a `fold`, its languages and passages are left out."""
    languages = read_languages(data, fold)
    composer = Composer(web.pages, web.extracted, languages, read_dialogue(data, fold), Random(0))
    examples = [Example("", lines) for _ in range(2) for lines in composer.documents() if lines]
    examples += inspected(data, fold)
    cues = np.union1d(common_cues(web.pages, min_sites=12), phrase_cues(languages.values()))
    network = fit(untrained(), examples, cues, steps=7000, rate=0.006)
    tuning = [*map(as_in_a_crawl, [*web.tuning, *map(composer.restated, web.tuning * 2)])]
    head_start = np.array([HEAD_START.get(category, 0) for category in CATEGORIES], np.float32)
    return replace(calibrate(network, tuning), head_start=head_start)


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO)
    data, out = map(Path, sys.argv[1:])
    web = WebText.of(read_pages(data))
    network = train(data, web)
    out.write_bytes(network.to_bytes())
    print("On the tuning sites:", measure(network, web.tuning))
