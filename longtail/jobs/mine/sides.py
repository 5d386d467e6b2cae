"""Reads a side into tables of sentences, and names its language."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter

import pyarrow as pa
import xxhash

from longtail.engines import Work
from longtail.errors import UsageError
from longtail.filters.language.codes import NO_LANGUAGE, canonical, iso_code
from longtail.filters.language.labels import resolve_languages
from longtail.jobs.mine.arrays import Sized
from longtail.mining.inputs import Sentence, read_sentences
from longtail.mining.sentences import is_text, sentence_key
from longtail.mining.strangers import label_shares
from longtail.storage import files

SENTENCES = pa.schema([("key", pa.int64()), ("id", pa.string()), ("text", pa.string()), ("url", pa.string())])
PART_ROWS = 50_000
IDENTIFIED_LINES = 2000


@dataclass(frozen=True)
class Read:
    """What a file of documents gave, or a part of another file."""

    parts: dict[str, int]  # files of SENTENCES, and their rows
    content: str  # a hash of them
    skipped: int
    pages: Sized | None = None  # a file of PAGES, and how many keys and links they have


def stamps(paths: Iterable[str]) -> list[tuple[str, str]]:
    """Files with a mark that changes when they do."""
    return [(path, files.filesystem(path).ukey(path)) for path in paths]


def find_side(path: str) -> list[str]:
    if not files.exists(path):
        raise UsageError(f"There is nothing at {path}: give a text, .tsv or Parquet file, or a documents folder.")
    if not files.filesystem(path).isdir(path):
        return [path]
    found = list(files.find(path, ".parquet"))
    if not found or any("/" in name[len(path) + 1 :] for name in found):
        raise UsageError(f"{path} is not one language's folder of Parquet files: give DIR/documents/<label>.")
    return found


def read_files(work: Work, paths: Sequence[str]) -> list[Read]:
    """Only one task can read a file, so it does no more than cut it into parts."""
    cut = work.map("read sentences", _cut, stamps(paths), unit="files")
    return work.map("sift sentences", _sift, [part for parts in cut for part in parts], unit="parts")


def _cut(stamped: tuple[str, str], out: str) -> list[str]:
    parts, present = list[str](), filter(itemgetter(1), read_sentences(stamped[0]))
    while batch := list(islice(present, PART_ROWS)):
        table = pa.table(list(zip(*batch, strict=True)), SENTENCES.remove(0))
        parts.append(files.write_table(f"{out}-{len(parts)}.parquet", table))
    return parts


def _sift(part: str, out: str) -> Read:
    return write_sentences(zip(*files.read_table([part]).to_pydict().values(), strict=True), out)


def write_sentences(sentences: Iterator[Sentence], out: str) -> Read:
    parts, content, skipped = dict[str, int](), xxhash.xxh3_128(), 0
    while batch := list(islice(sentences, PART_ROWS)):
        rows = [(sentence_key(text), name, text, url) for name, text, url in batch if is_text(text)]
        skipped += len(batch) - len(rows)
        content.update(repr(rows).encode())
        if rows:
            table = pa.table(list(zip(*rows, strict=True)), SENTENCES)
            parts[files.write_table(f"{out}-{len(parts)}.parquet", table)] = len(rows)
    return Read(parts, content.hexdigest(), skipped)


def labels_for(name: str | None) -> tuple[str, ...]:
    """The labels that a user may mean. A language that no model knows may come back without a script."""
    if name is None:
        return ()
    try:
        return resolve_languages([name])
    except UsageError:
        code, _, script = canonical(name).partition("_")
        if not iso_code(code) or (script and not script.isalpha()):
            raise
        return (canonical(name),)


def name_language(work: Work, reads: Sequence[Read], allowed: tuple[str, ...]) -> str:
    if len(allowed) == 1 and "_" in allowed[0]:
        return allowed[0]
    parts = [part for read in reads for part in read.parts][:1]
    return choose_label(work.map("identify", _commonest_labels, parts)[0] if parts else [], allowed)


def choose_label(seen: Sequence[str], allowed: tuple[str, ...]) -> str:
    """The first label seen that the user allows, else the user's, in the script seen."""
    seen = [label for label in seen if re.fullmatch("[a-z]{3}_[A-Z][a-z]{3}", label)]  # it will name a folder
    for label in seen:
        if not allowed or label in allowed:
            return label
    script = seen[0].partition("_")[2] if seen else "Zzzz"
    fitting = [label for label in allowed if label.endswith(script)] or allowed or ["und"]
    return fitting[0] if "_" in fitting[0] else f"{fitting[0]}_{script}"


def _commonest_labels(part: str, out: str) -> list[str]:
    lines = files.read_table([part]).sort_by("key")["text"][:IDENTIFIED_LINES].to_pylist()
    return [label for label in label_shares(lines) if label != NO_LANGUAGE]
