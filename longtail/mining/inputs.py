"""Reads users' sentences and sentence pairs."""

from collections.abc import Iterator
from itertools import islice

from longtail.errors import UsageError
from longtail.mining.sentences import split_sentences
from longtail.settings.base import Location
from longtail.storage import files
from longtail.storage.userfiles import read_lines, read_rows

Sentence = tuple[str, str, str | None]  # id, text, URL
_HEADERS = ({"id", "text"}, {"id", "sentence"}, {"source", "target"}, {"source_id", "target_id"})


def read_sentences(path: str) -> Iterator[Sentence]:
    """A text file's lines, numbered from 1, a `.tsv` of `id<TAB>sentence`, or the `text` of Parquet or JSONL rows."""
    name = path.lower().removesuffix(".gz").removesuffix(".xz")
    if name.endswith((".parquet", ".jsonl", ".ndjson")):
        for number, row in enumerate(read_rows(path, ["text"]), 1):
            if not isinstance(text := row["text"] or "", str):
                raise UsageError(f"The text in row {number} of {path} is no string: convert that column.")
            key, url = str(number if row.get("id") is None else row["id"]), row.get("url")
            if "url" in row or "\n" in text.strip():  # a page, not a sentence
                yield from ((f"{key}:{n}", part, url and str(url)) for n, part in enumerate(split_sentences(text), 1))
            else:
                yield key, text.strip(), None
    elif name.endswith(".tsv"):
        yield from _read_with_ids(path)
    else:
        yield from ((str(number), line.strip(), None) for number, line in enumerate(read_lines(path), 1))


def _read_with_ids(path: str) -> Iterator[Sentence]:
    more_columns = None
    for key, text in read_two_columns(path, "id<TAB>sentence"):
        if more_columns is None:
            more_columns = "\t" in text
            if key.count(" ") > 2:
                raise UsageError(f"{path} starts with a sentence, not an id: write each line as id<TAB>sentence.")
        text = text.partition("\t")[0].strip() if more_columns else text
        if key[:1] == text[:1] == '"':  # an id has no quotes of its own, so a spreadsheet quoted every cell
            key, text = key.strip('"'), text[1:].removesuffix('"').replace('""', '"')
        yield key, text, None


def read_pairs(path: Location, limit: int | None = None) -> list[tuple[str, str]]:
    """Lines of `source<TAB>target`, or mined pairs: a Parquet file or a folder of them."""
    return list(islice(((source, target) for source, target in stream_pairs(path) if source and target), limit))


def stream_pairs(path: Location, columns: tuple[str, str] = ("source", "target")) -> Iterator[tuple[str, str]]:
    if tables := pair_files(path):
        for table in tables:
            yield from ((str(row[columns[0]]), str(row[columns[1]])) for row in read_rows(table, columns))
    else:
        for left, right in read_two_columns(path, "<TAB>".join(columns)):
            yield left, right.partition("\t")[0].strip()


def pair_files(path: Location) -> list[str]:
    """The Parquet files of one language pair, given one, their folder or the folder given to `mine`."""
    path = files.locate(path)
    if path.lower().endswith(".parquet"):
        return [path]
    if not files.filesystem(path).isdir(path):
        return []
    found = list(files.find(f"{path}/pairs" if files.exists(f"{path}/pairs") else path, ".parquet"))
    folders = sorted({name.rpartition("/")[0] for name in found})
    if len(folders) != 1:
        cause = (
            f"several folders of pairs: give one, such as {folders[0]}" if folders else "no pairs: mine into it first"
        )
        raise UsageError(f"{path} holds {cause}.")
    return found


def read_two_columns(path: Location, layout: str) -> Iterator[tuple[str, str]]:
    """Each line, cut at its first tab. Quote marks are text."""
    for number, line in enumerate(read_lines(path), 1):
        left, tab, right = line.partition("\t")
        if not line.strip() or (
            number == 1 and {cell.strip(' "').lower() for cell in line.split("\t")[:2]} in _HEADERS
        ):
            continue
        if not tab:
            raise UsageError(f"Line {number} of {path} has no tab: write each line as {layout}.")
        yield left.strip(), right.strip()
