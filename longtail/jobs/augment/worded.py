"""Training data from lists of words, or written by an LLM."""

from collections import Counter
from typing import Any

from longtail.errors import UsageError
from longtail.jobs.augment.translated import SPANS
from longtail.llm import Llm
from longtail.mining.inputs import read_two_columns
from longtail.settings.base import Location
from longtail.settings.translation import KeywordSettings, SubstituteSettings, WriteSettings
from longtail.spelling import tidy
from longtail.storage.sheets import cell_text, output_table, write_sheet
from longtail.storage.userfiles import plain_name, read_lines, read_rows
from longtail.training.corpora import corpus_sentences
from longtail.training.tables import ORIGIN, read_table
from longtail.training.transfer import prompts
from longtail.training.transfer.keywords import preselect
from longtail.training.translation.languages import language
from longtail.training.translation.substitution import Lexicon


def substitute(table: Location, lexicon: Location, out: Location, **settings: Any) -> int:
    """Write the rows with words replaced from lines of `word<TAB>replacement`, and return how many changed."""
    chosen, out, source = SubstituteSettings.load(**settings), output_table(out, table, lexicon), read_table(table)
    if source.column(SPANS):
        raise UsageError(f"Substitution would shift the {SPANS} of {table}: remove that column.")
    words, changes, changed = Lexicon(_word_pairs(lexicon, "word", "replacement")), [], 0
    inputs = source.inputs[:1] if source.inputs == ("source", "target") else source.inputs
    for texts, origin in zip(zip(*map(source.cells, inputs), strict=True), source.origins, strict=True):
        new = tuple(words.substitute(text, chosen.share, chosen.seed) for text in texts)
        if new == texts:
            changes.append({ORIGIN: origin})
        else:
            changes.append(dict(zip(inputs, new, strict=True)) | {ORIGIN: f"{origin}; words substituted"})
            changed += 1
    write_sheet(out, source.changed(changes))
    return changed


def keywords(corpus: Location, keywords: Location, out: Location, **settings: Any) -> Counter[str]:
    """Write sentences with weak labels, from lines of `keyword<TAB>label`, and return how many each label has."""
    chosen, out = KeywordSettings.load(**settings), output_table(out, corpus, keywords)
    listed, sentences = _word_pairs(keywords, "keyword", "label"), corpus_sentences(corpus, chosen.language)
    found = preselect(sentences, listed, chosen.other_label, chosen.size, chosen.seed)
    if not any(found.values()):
        raise UsageError(f"No sentence of {corpus} holds a keyword: list more words, in each of their forms.")
    return _write_labelled(out, found, "keywords")


def write(out: Location, **settings: Any) -> Counter[str]:
    """Have an LLM write examples of each class, and return how many each has. Its answers stay in `<out>.work`."""
    chosen, out = WriteSettings.load(**settings), output_table(out)
    llm, name = Llm(chosen, f"{out}.work/llm"), language(chosen.target_language).name_with_script
    if not chosen.classes:
        raise UsageError("The LLM needs to know what to write: give --classes.")
    found = {label: prompts.write(label, chosen.size, name, chosen.about, llm) for label in chosen.classes}
    labels = Counter(text for texts in found.values() for text in texts)
    found = {label: [text for text in texts if labels[text] == 1] for label, texts in found.items()}
    if not any(found.values()):
        raise UsageError(f"The LLM wrote nothing of use (its answers are in {out}.work): use a stronger model.")
    return _write_labelled(out, found, f"written by LLM {chosen.llm_model}")


def _word_pairs(path: Location, left: str, right: str) -> list[tuple[str, str]]:
    """From lines with a tab, or from CSV with a header."""
    layout = f"{left}<TAB>{right}"
    if plain_name(path).endswith(".csv") and "\t" not in next(read_lines(path), ""):
        pairs = [(cell_text(row[left]), cell_text(row[right])) for row in read_rows(path, [left, right])]
    else:
        pairs = [(first.strip('"'), second.strip('"')) for first, second in read_two_columns(path, layout)]
    if not pairs or not all(cell.strip() for pair in pairs for cell in pair):
        raise UsageError(f"{path} is empty, or has a line with an empty side: write each line as {layout}.")
    return [(tidy(first), tidy(second)) for first, second in pairs]


def _write_labelled(out: str, found: dict[str, list[str]], origin: str) -> Counter[str]:
    write_sheet(out, [{"text": text, "label": label, ORIGIN: origin} for label in found for text in found[label]])
    return Counter({label: len(texts) for label, texts in found.items()})
