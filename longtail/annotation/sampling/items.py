"""Cuts what an annotator will see out of a drawn row: a passage, a line in its context, or a pair."""

import re
from random import Random
from typing import Any

import numpy as np

from longtail.annotation.forms import LABEL, LANGUAGE, SHOWN
from longtail.annotation.languages import is_language
from longtail.annotation.rounds import Answer, Item, item_id
from longtail.annotation.sampling.sources import doubt_of
from longtail.annotation.spans import joined, line_ranges
from longtail.dataset.documents import PER_LINE
from longtail.filters.privacy import mask_text, mask_url
from longtail.settings.annotation import DrawSettings
from longtail.spans import Span
from longtail.storage.sheets import cell_text
from longtail.storage.userfiles import Row
from longtail.training.lines.sampling import CONTEXT_LINES

PASSAGE_CHARACTERS = 2000
SHOWN_LINES = 3  # of context, on each side
KEPT = ("id", "url", "language", "language_score")  # of a dataset's columns
_UNSHOWABLE = re.compile("[\0-\b\v\f\x0e-\x1f\ud800-\udfff]")  # browsers drop some, which would shift spans


def make_item(row: Row, project: str, settings: DrawSettings) -> Item | None:
    """None if the row has no text. A user's own texts are shown whole."""
    task, ours = settings.task, all(isinstance(row.get(name), list) for name in PER_LINE)
    columns = {name: row.get(name) for name in (KEPT if ours else row) if name not in SHOWN[task]}
    for name in columns.keys() & {"url", "source_url", "target_url"}:
        columns[name] = mask_url(cell_text(columns[name])) if settings.mask else columns[name]
    label = cell_text(columns.get(LABEL))

    def item(shown: dict[str, str], **others: Any) -> Item:
        return Item(id=item_id(project, task, shown), shown=shown, columns=columns, **others)

    if task == "pairs":
        shown = {side: _clean(cell_text(row[side]), settings) for side in SHOWN[task]}
        return item(shown, guess=_chosen(label or "good"))
    text = _dataset_text(row) if ours else cell_text(row["text"])
    lines = [_clean(line, settings) for line in text.split("\n")]
    if not "".join(lines).strip():
        return None
    random = Random(f"{settings.seed} {text!a}")
    if task == "quality":
        place = _pick_line(lines, row["line_quality"] if ours and settings.strategy == "active" else None, random)
        before, after = lines[max(0, place - CONTEXT_LINES) : place], lines[place + 1 : place + 1 + CONTEXT_LINES]
        above, below = "\n".join(before[-SHOWN_LINES:]), "\n".join(after[:SHOWN_LINES])
        guess = _chosen(row["line_categories"][place] if ours else label)
        return item({"above": above, "text": lines[place], "below": below}, before=before, after=after, guess=guess)
    first, lines = _passage(lines, random) if ours else (0, lines)
    shown = {"text": "\n".join(lines)}
    if ours and task == LANGUAGE:
        return item(shown, guess=Answer(spans=_spans(shown["text"], row["line_languages"][first:])))
    return item(shown, guess=_chosen(label))


def _chosen(label: str) -> Answer:
    return Answer(choices={LABEL: label} if label else {})


def _dataset_text(row: Row) -> str:
    """A published document has its text, and a scanned page its lines."""
    return row["text"] if "text" in row else "\n".join(row["lines"])


def _clean(text: str, settings: DrawSettings) -> str:
    text = _UNSHOWABLE.sub(" ", text).replace("\r", " ").rstrip()
    return mask_text(text) if settings.mask else text


def _pick_line(lines: list[str], quality: list[float] | None, random: Random) -> int:
    if quality:
        return int(doubt_of(np.array(quality)).argmax())
    return random.choice([place for place, line in enumerate(lines) if line.strip()])


def _passage(lines: list[str], random: Random) -> tuple[int, list[str]]:
    """Whole lines around a random character, and the place of the first."""
    first = random.choices(range(len(lines)), list(map(len, lines)))[0]
    last, size = first + 1, len(lines[first])
    while last < len(lines) and (size := size + len(lines[last]) + 1) <= PASSAGE_CHARACTERS:
        last += 1
    while first and (size := size + len(lines[first - 1]) + 1) <= PASSAGE_CHARACTERS:
        first -= 1
    return first, [line[:PASSAGE_CHARACTERS] for line in lines[first:last]]


def _spans(text: str, languages: list[list[str]]) -> list[Span]:
    lines = zip(line_ranges(text), languages, strict=False)
    spans = [Span(*line, label) for line, labels in lines for label in labels if is_language(label)]
    return joined([span for span in spans if span.start < span.end], text)
