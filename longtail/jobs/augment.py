"""More training data: `translate` a table, `backtranslate` a corpus, `substitute` words, or label by `keywords` or
have an LLM `write`. Each row says where its label came from."""

import json
import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pydantic import TypeAdapter

from longtail.annotation.sheets import write_sheet
from longtail.annotation.votes import Span
from longtail.engines import open_work
from longtail.errors import UsageError
from longtail.jobs.translation import Translator
from longtail.llm import Llm
from longtail.mining.inputs import read_two_columns
from longtail.settings.base import Location
from longtail.settings.translation import (
    BackTranslateSettings,
    KeywordSettings,
    SubstituteSettings,
    TranslateSettings,
    WriteSettings,
)
from longtail.storage import files
from longtail.storage.userfiles import Row
from longtail.training.corpora import corpus_sentences, draw_sentences
from longtail.training.tables import ORIGIN, Table, output_table, read_table, tidy
from longtail.training.transfer import prompts
from longtail.training.transfer.keywords import preselect
from longtail.training.translation.languages import language
from longtail.training.translation.spans import project
from longtail.training.translation.substitution import Lexicon

SPANS = "spans"
LONGEST_RATIO = 3  # between the lengths of a sentence and its translation, in bytes

log = logging.getLogger(__name__)


def translate(table: Location, out: Location, **settings: Any) -> int:
    """Write the rows with their texts translated, and return their number. A `spans` column is carried across."""
    chosen, out, source = TranslateSettings.load(**settings), output_table(out, table), read_table(table)
    with _translator(chosen, out) as translator:
        rows = _with_spans(source, translator) if source.column(SPANS) else translator.table(source).rows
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


def substitute(table: Location, lexicon: Location, out: Location, **settings: Any) -> int:
    """Write the rows with words replaced from lines of `word<TAB>replacement`, and return how many changed."""
    chosen, out, source = SubstituteSettings.load(**settings), output_table(out, table, lexicon), read_table(table)
    if source.column(SPANS):
        raise UsageError(f"Substitution would shift the {SPANS} of {table}: remove that column.")
    words, changes = Lexicon(_word_pairs(lexicon, "word<TAB>replacement")), []
    inputs = source.inputs[:1] if source.inputs == ("source", "target") else source.inputs
    for texts, origin in zip(zip(*map(source.cells, inputs), strict=True), source.origins, strict=True):
        new = tuple(words.substitute(text, chosen.share, chosen.seed) for text in texts)
        changes.append(
            dict(zip(inputs, new, strict=True)) | {ORIGIN: f"{origin}; words substituted"}
            if new != texts
            else {ORIGIN: origin}
        )
    write_sheet(out, source.changed(changes))
    return sum(len(change) > 1 for change in changes)


def keywords(corpus: Location, keywords: Location, out: Location, **settings: Any) -> Counter[str]:
    """Write sentences with weak labels, from lines of `keyword<TAB>label`, and return how many each label has."""
    chosen, out = KeywordSettings.load(**settings), output_table(out, corpus, keywords)
    listed, sentences = _word_pairs(keywords, "keyword<TAB>label"), corpus_sentences(corpus, chosen.language)
    found = preselect(sentences, listed, chosen.other_label, chosen.size, chosen.seed)
    if not any(found.values()):
        raise UsageError(f"No sentence of {corpus} holds a keyword: list more words, in each of their forms.")
    return _write_labelled(out, found, "keywords")


def write(out: Location, **settings: Any) -> Counter[str]:
    """Have an LLM write examples of each class, and return how many each has. Its answers stay in `<out>.work`."""
    chosen, out = WriteSettings.load(**settings), output_table(out)
    llm, name = Llm(chosen, f"{out}.work/llm"), language(chosen.target_language).name
    if not chosen.classes:
        raise UsageError("The LLM needs to know what to write: give --classes.")
    found = {label: prompts.write(label, chosen.size, name, chosen.about, llm) for label in chosen.classes}
    labels = Counter(text for texts in found.values() for text in texts)
    found = {label: [text for text in texts if labels[text] == 1] for label, texts in found.items()}
    if not any(found.values()):
        raise UsageError(f"The LLM wrote nothing of use (its answers are in {out}.work): use a stronger model.")
    return _write_labelled(out, found, f"written by LLM {chosen.llm_model}")


@contextmanager
def _translator(settings: TranslateSettings, out: str) -> Iterator[Translator]:
    with open_work(settings, f"{out}.work") as work:
        yield Translator(settings, work)
    files.remove(work.folder)


def _with_spans(table: Table, translator: Translator) -> list[Row]:
    if table.inputs != ("text",):
        raise UsageError(f"The {SPANS} of {table.path} need a single column named text: rename or remove the others.")
    rows, column = table.changed([{ORIGIN: translator.origin(origin)} for origin in table.origins]), table.column(SPANS)
    texts = [str(row["text"] or "") for row in rows]
    spans = [_read_spans(row.get(column or SPANS), texts[at], at + 1, table.path) for at, row in enumerate(rows)]
    return [
        row | {"text": found[0], column or SPANS: [span._asdict() for span in found[1]]}
        for row, found in zip(rows, project(texts, spans, translator), strict=True)
        if found
    ]


def _read_spans(cell: Any, text: str, number: int, path: str) -> list[Span]:
    try:
        listed = json.loads(cell) if cell and isinstance(cell, str) else cell or []
        fields = [[span[name] for name in Span._fields] if isinstance(span, dict) else span for span in listed]
        spans = TypeAdapter(list[Span]).validate_python(fields)
        if all(0 <= span.start < span.end <= len(text) for span in spans):
            return spans
    except (ValueError, KeyError, TypeError):
        pass
    raise UsageError(
        f"Row {number} of {path} has a bad span: give each a start and an end within the text, and a label."
    )


def _word_pairs(path: Location, layout: str) -> list[tuple[str, str]]:
    sides = ((left, right.partition("\t")[0]) for left, right in read_two_columns(path, layout))
    pairs = [(tidy(left.strip('"')), tidy(right.strip('"'))) for left, right in sides]
    pairs = [pair for pair in pairs if "<tab>".join(pair).lower() != layout.lower()]
    if not pairs or not all(map(all, pairs)):
        raise UsageError(f"{path} is empty, or has a line with an empty side: write each line as {layout}.")
    return pairs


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


def _write_labelled(out: str, found: dict[str, list[str]], origin: str) -> Counter[str]:
    write_sheet(out, [{"text": text, "label": label, ORIGIN: origin} for label in found for text in found[label]])
    return Counter({label: len(texts) for label, texts in found.items()})
