"""Training data by translation."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pydantic import ConfigDict, TypeAdapter

from longtail.engines import open_work
from longtail.errors import UsageError
from longtail.settings.base import Location
from longtail.settings.translation import BackTranslateSettings, TranslateSettings
from longtail.spans import Span
from longtail.storage import files
from longtail.storage.sheets import output_table, write_sheet
from longtail.storage.userfiles import Row
from longtail.training.corpora import draw_sentences
from longtail.training.tables import ORIGIN, Table, read_table
from longtail.training.translation.spans import project
from longtail.training.translation.translator import Translator

SPANS = "spans"
_SPANS = TypeAdapter(list[Span], config=ConfigDict(coerce_numbers_to_str=True))
LONGEST_RATIO = 3  # between the lengths of a sentence and its translation, in bytes

log = logging.getLogger(__name__)


def translate(table: Location, out: Location, **settings: Any) -> int:
    """Write the rows with their texts translated, and return their number. A `spans` column is carried across."""
    chosen, out, source = TranslateSettings.load(**settings), output_table(out, table), read_table(table)
    with _translator(chosen, out) as translator:
        column = source.column(SPANS)
        rows = _with_spans(source, column, translator) if column else translator.table(source).rows
        return _write(out, rows, len(source.rows), "an empty translation, or a span that was not found in it")


def backtranslate(corpus: Location, out: Location, **settings: Any) -> int:
    """Write synthetic pairs: each `target` is a real sentence, and its `source` is the machine's translation of it."""
    chosen, out = BackTranslateSettings.load(**settings), output_table(out, corpus)
    if "source_language" not in chosen.model_fields_set:
        raise UsageError("Back-translation needs the corpus's language: give --source-language.")
    with _translator(chosen, out) as translator:
        sentences = draw_sentences(corpus, chosen.source_language, chosen.sentences, chosen.seed)
        marks = {"synthetic": True, ORIGIN: f"back-translated by {translator.name}"}
        pairs = zip(translator(sentences), sentences, strict=True)
        rows = [{"source": made, "target": real} | marks for made, real in pairs if _is_plausible(made, real)]
        return _write(out, rows, len(sentences), "a translation that is a copy, or far too long or short")


@contextmanager
def _translator(settings: TranslateSettings, out: str) -> Iterator[Translator]:
    with open_work(settings, f"{out}.work") as work:
        translator = Translator(settings, work)
        yield translator
    if not translator.has_unanswered:  # else a rerun would pay for all the answers again
        files.remove(work.folder)


def _with_spans(table: Table, column: str, translator: Translator) -> list[Row]:
    if table.inputs != ("text",):
        raise UsageError(f"The {SPANS} of {table.path} need a single column named text: rename or remove the others.")
    rows = table.changed([{ORIGIN: translator.origin(origin)} for origin in table.origins])
    texts = [str(row["text"] or "") for row in rows]
    spans = [_read_spans(row.get(column), texts[at], at + 1, table.path) for at, row in enumerate(rows)]
    translated = []
    for row, found in zip(rows, project(texts, spans, translator), strict=True):
        if found:
            text, placed = found
            translated.append(row | {"text": text, column: [span._asdict() for span in placed]})
    return translated


def _read_spans(cell: Any, text: str, number: int, path: str) -> list[Span]:
    try:
        listed = json.loads(cell) if cell and isinstance(cell, str) else cell or []
        fields = [[span[name] for name in Span._fields] if isinstance(span, dict) else span for span in listed]
        spans = _SPANS.validate_python(fields)
        if all(0 <= span.start < span.end <= len(text) for span in spans):
            return spans
    except (ValueError, KeyError, TypeError, RecursionError):
        pass
    raise UsageError(
        f"Row {number} of {path} has a bad span: give each a start and an end within the text, and a label."
    )


def _is_plausible(made: str, real: str) -> bool:
    shorter, longer = sorted(len(text.encode()) for text in (made, real))
    return bool(made) and made.casefold() != real.casefold() and longer <= LONGEST_RATIO * shorter + 20


def _write(out: str, rows: list[Row], given: int, cause: str) -> int:
    if not rows:
        raise UsageError(f"Every row had {cause}: check the translator and the languages.")
    if len(rows) < given:
        log.warning("Note: %d of %d rows are left out, for %s.", given - len(rows), given, cause)
    write_sheet(out, rows)
    return len(rows)
