"""Reads a dataset's documents into sentences, and into pages that list them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from longtail.filters.language.codes import canonical
from longtail.mining.inputs import Sentence
from longtail.mining.pages.links import Links, hash_text
from longtail.mining.pages.timed import spoken_times
from longtail.mining.sentences import sentence_key, split_lines
from longtail.mining.sides.cap import Cap
from longtail.mining.sides.pieces import Piece
from longtail.mining.sides.shards import Part, write_parts
from longtail.storage import files, scratch

COLUMNS = ("id", "url", "text", "alternates")
# `page` is a hash of the id. A page has the key of each sentence, and the number of the line that it stands on.
PAGES = pa.schema(
    [
        ("page", pa.int64()),
        ("id", pa.string()),
        ("url", pa.string()),
        ("keys", pa.list_(pa.int64())),
        ("lines", pa.list_(pa.int32())),
        ("times", pa.list_(pa.list_(pa.float64()))),  # of subtitles
    ]
)
LINKS = pa.schema([("link", pa.int64()), ("page", pa.int64())])


@dataclass(frozen=True)
class Documents:
    """What a piece of a file of documents gave."""

    sentences: list[Part]
    pages: str
    links: str


def are_documents(paths: Sequence[str]) -> bool:
    try:
        with files.open_parquet(paths[0]) as file:
            return {*COLUMNS, "language"} <= set(file.schema_arrow.names)
    except (OSError, ValueError):
        return False


def carried_labels(paths: Sequence[str]) -> list[str]:
    found = next(files.stream_tables(paths, ["language"]), None)
    return [canonical(str(found["language"][0]))] if found else []


def read_documents(capped: tuple[Piece, Cap | None], language_names: list[str], out: str) -> Documents:
    (piece, cap), links = capped, Links(language_names)
    page_tables, link_tables = [PAGES.empty_table()], [LINKS.empty_table()]

    def sentences() -> Iterator[Sentence]:
        for batch in _within(piece, cap):
            pages, page_links = [], []
            metadata = batch["metadata"].to_pylist() if "metadata" in batch.column_names else [None] * len(batch)
            columns = (batch[column].to_pylist() for column in COLUMNS)
            for name, url, text, alternates, more in zip(*columns, metadata, strict=True):
                lines, page = split_lines(text or ""), hash_text(name := str(name))
                texts = [sentence for line in lines for sentence in line]
                numbers = [number for number, line in enumerate(lines) for _ in line]
                keys = list(map(sentence_key, texts))
                times = spoken_times(more, text or "", lines)
                pages.append({"page": page, "id": name, "url": url, "keys": keys, "lines": numbers, "times": times})
                page_links += [{"link": link, "page": page} for link in links.of_document(url, alternates)]
                yield from ((f"{name}:{number}", sentence, url) for number, sentence in enumerate(texts, 1))
            page_tables.append(pa.Table.from_pylist(pages, PAGES))
            link_tables.append(pa.Table.from_pylist(page_links, LINKS))

    return Documents(
        write_parts(sentences(), out),
        scratch.write_table(f"{out}-pages.parquet", pa.concat_tables(page_tables)),
        scratch.write_table(f"{out}-links.parquet", pa.concat_tables(link_tables)),
    )


def _within(piece: Piece, cap: Cap | None) -> Iterator[pa.RecordBatch]:
    """What a machine translated would teach a model that machine's mistakes, so it is not mined."""
    taken, done = cap.taken() if cap else np.empty(0, bool), 0
    for batch in piece.batches([*COLUMNS, "flags", "metadata"]):  # a column that a file lacks is passed over
        is_wanted = taken[done : done + len(batch)].copy() if cap else np.ones(len(batch), bool)
        done += len(batch)
        if "flags" in batch.column_names:
            is_wanted &= ["machine_translated" not in (flags or ()) for flags in batch["flags"].to_pylist()]
        yield batch.filter(is_wanted)
