"""Reads sentence pairs with all their columns, from mined folders, tables, TSV, Moses text and TMX."""

import glob
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice, zip_longest
from xml.etree import ElementTree

import pyarrow as pa

from longtail.errors import UsageError
from longtail.mining.inputs import TABLES, as_text, find_pair_tables
from longtail.storage import files
from longtail.storage.tsv import Tsv
from longtail.storage.userfiles import Row, plain_name, read_lines, read_rows

SIDES = ("source", "target")
USUAL_NAMES = (
    *(SIDES, ("src", "tgt"), ("src", "trg"), ("source_text", "target_text"), ("src_text", "tgt_text")),
    *(("source_sentence", "target_sentence"), ("text1", "text2"), ("sentence1", "sentence2"), ("text", "translation")),
)
XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
TMX_CODES = ("bpt", "ept", "it", "ph", "ut")  # hold the markup of the original file, not text

_LABELS = re.compile(r"/([a-z]{3}_[A-Z][a-z]{3})-([a-z]{3}_[A-Z][a-z]{3})/[^/]*$")
_NOT_PROSE = re.compile(r"[-+.,\d\s]*|\w+://\S+|[\w:.-]*\d[\w:.-]*", re.ASCII)
_LANGUAGE_TAG = re.compile(r"[a-z]{2,3}([-_]\w{2,4})?", re.ASCII)


@dataclass(frozen=True)
class Bitext:
    rows: Callable[[], Iterator[Row]]
    columns: Sequence[str] = SIDES  # that hold the two texts
    languages: Sequence[str | None] = (None, None)  # as far as the files name them
    schema: pa.Schema | None = None  # of Parquet

    def texts(self, row: Row) -> tuple[str, str]:
        return as_text(row.get(self.columns[0])), as_text(row.get(self.columns[1]))


def open_bitext(places: Sequence[str], columns: Sequence[str] = ()) -> Bitext:
    """One file or folder, or Moses text: two files, or the prefix that they share."""
    if len(places) == 1 and not files.exists(places[0]):
        if len(found := sorted(files.filesystem(places[0]).glob(f"{glob.escape(places[0])}.*"))) != 2:
            raise UsageError(f"There is nothing at {places[0]}: check the path.")
        places = [f"{places[0].rpartition('/')[0]}/{name.rpartition('/')[2]}" for name in found]
    if len(places) == 2:
        return _open_moses(*places)
    if len(places) != 1 or len(columns) not in (0, 2):
        raise UsageError("Pairs have two sides: give one file or two, and either two --columns or none.")
    if tables := find_pair_tables(places[0]):
        return _open_parquet(tables, columns)
    if (name := plain_name(places[0])).endswith(".tmx"):
        return _open_tmx(places[0])
    if name.endswith((".jsonl", ".ndjson", ".json", ".csv", ".xlsx", ".xls", ".ods")):
        return _open_table(places[0], columns)
    return _open_tsv(places[0], columns)


def _open_parquet(paths: list[str], columns: Sequence[str]) -> Bitext:
    def rows() -> Iterator[Row]:
        for path in paths:
            yield from map(_flat, read_rows(path, []))

    first, labels = next(rows(), None), _LABELS.search(paths[0])
    with files.open_parquet(paths[0]) as file:
        schema = file.schema_arrow
    names = _choose_columns(paths[0], list(first or schema.names), columns)
    languages = labels.groups()[:: -1 if tuple(names) == SIDES[::-1] else 1] if labels else names
    return Bitext(rows, names, languages, schema)


def _open_table(path: str, columns: Sequence[str]) -> Bitext:
    headers = ([columns] if columns else USUAL_NAMES) if plain_name(path).endswith(".csv") else [[]]

    def rows() -> Iterator[Row]:
        return map(_flat, read_rows(path, *headers))

    names = _choose_columns(path, list(next(rows(), SIDES)), columns)
    return Bitext(rows, names, names)


def _flat(row: Row) -> Row:
    """Hugging Face's translation sets have both texts in one column."""
    return row | row.pop("translation") if isinstance(row.get("translation"), dict) else row


def _choose_columns(path: str, names: Sequence[str], given: Sequence[str]) -> Sequence[str]:
    if found := _named_columns(names, given):
        return found
    if len(names) == 2 and not given:
        return names
    raise UsageError(f"{path} has the columns {', '.join(names)}: name the two with the texts, as --columns A,B.")


def _named_columns(names: Sequence[str], given: Sequence[str]) -> list[str]:
    known = {name.lower(): name for name in names}
    for pair in [given] if given else USUAL_NAMES:
        if all(name.lower() in known for name in pair):
            return [known[name.lower()] for name in pair]
    tags = [name for name in names if _LANGUAGE_TAG.fullmatch(name) and name not in ("id", "url", "idx", "row")]
    return tags if len(tags) == 2 and not given else []


def _open_tsv(path: str, columns: Sequence[str]) -> Bitext:
    """Without a header, the texts are the first two columns that hold no ids, numbers or addresses."""
    open_tsv = partial(Tsv, path, partial(_is_header, given=columns))
    tsv = open_tsv()
    names, head = tsv.header, tsv.first_rows
    if not names:
        names = [f"column{number + 1}" for number in range(max(map(len, head), default=2))]
        cells = zip_longest(*head or [["a", "b"]], fillvalue="")
        prose = [n for n, column in enumerate(cells) if not all(map(_NOT_PROSE.fullmatch, column)) or len(names) == 2]
        if len(prose) < 2 or columns:
            raise UsageError(
                f"{path} has no header with such --columns, or no two columns of text: separate them by tabs."
            )
        names[prose[0]], names[prose[1]] = SIDES

    def rows() -> Iterator[Row]:
        return (dict(zip_longest(names, cells, fillvalue="")) for _, cells in open_tsv().rows(len(names)))

    chosen = _choose_columns(path, names, columns)
    return Bitext(rows, chosen, chosen)


def _is_header(number: int, cells: Sequence[str], given: Sequence[str]) -> bool:
    """Two short words, which look like language codes, are a header only in the first line."""
    found = _named_columns(cells, given)
    return bool(found) and (not number or bool(given) or tuple(map(str.lower, found)) in USUAL_NAMES)


def _open_moses(*paths: str) -> Bitext:
    for path in paths:
        if plain_name(path).endswith((*TABLES, ".tsv", ".tmx")):
            raise UsageError(f"{path} is not one side of Moses text: give one file of pairs at a time.")
    return Bitext(partial(_moses_rows, *paths), languages=[plain_name(path).rpartition(".")[2] for path in paths])


def _moses_rows(source: str, target: str) -> Iterator[Row]:
    for number, pair in enumerate(zip_longest(read_lines(source), read_lines(target))):
        if None in pair and any(pair):
            shorter = source if pair[0] is None else target
            raise UsageError(
                f"{shorter} ends after {number:,} lines, before the other file: give each side a line a pair."
            )
        if None not in pair:
            yield dict(zip(SIDES, pair, strict=True))


def _open_tmx(path: str) -> Bitext:
    units = islice(_tmx_units(path), 1000)
    languages = list(dict.fromkeys(chain.from_iterable(texts for texts, _ in units))) or list(SIDES)
    _check_two(path, languages)

    def rows() -> Iterator[Row]:
        for texts, properties in _tmx_units(path):
            _check_two(path, dict.fromkeys([*languages, *texts]))
            yield properties | {side: texts.get(tag, "") for side, tag in zip(SIDES, languages, strict=True)}

    return Bitext(rows, languages=languages)


def _check_two(path: str, languages: Collection[str]) -> None:
    if len(languages) != 2:
        raise UsageError(f"{path} has the languages {', '.join(languages)}: give a TMX file with two.")


def _tmx_units(path: str) -> Iterator[tuple[dict[str, str], Row]]:
    """Each unit's texts by language, and its attributes and properties."""
    body = ElementTree.Element("body")
    with files.filesystem(path).open(path, compression="infer") as file:
        try:
            for event, element in ElementTree.iterparse(file, ("start", "end")):
                if element.tag == "body":
                    body = element
                elif element.tag == "tu" and event == "end":
                    texts = {
                        variant.get(XML_LANG, variant.get("lang", "")).lower(): _tmx_text(segment)
                        for variant in element.iter("tuv")
                        for segment in variant.iter("seg")
                    }
                    yield texts, element.attrib | {own.get("type", "prop"): own.text for own in element.findall("prop")}
                    body.clear()
        except (ElementTree.ParseError, EOFError, ValueError, LookupError) as error:
            raise UsageError(f"{path} is not well-formed TMX ({error}): export it again.") from None


def _tmx_text(element: ElementTree.Element) -> str:
    inner = (("" if child.tag in TMX_CODES else _tmx_text(child)) + (child.tail or "") for child in element)
    return (element.text or "") + "".join(inner)
