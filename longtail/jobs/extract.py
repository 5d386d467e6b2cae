"""Main text only, with nothing filtered."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from longtail.corpus import extraction
from longtail.corpus.planning import Output, damage_of, read_inputs
from longtail.corpus.readers.base import Piece
from longtail.corpus.schemas import EXTRACTED
from longtail.corpus.sources import find_inputs
from longtail.dataset.folder import LOG, sole_writer
from longtail.engines import open_work
from longtail.errors import inputs_left
from longtail.filters.lines import join_lines
from longtail.packing import pack
from longtail.settings.base import Location, Sources
from longtail.settings.build import ExtractSettings
from longtail.storage import files, scratch
from longtail.storage.traffic import Traffic
from longtail.usercode import UserCode

PART, FILE_BYTES = "extracted-", 64 << 20


@dataclass
class ExtractSummary:
    pages: int
    files: list[str]
    damaged_inputs: dict[str, str]
    passed_over: Counter[str]


def extract(sources: Sources, out: Location, **settings: Any) -> ExtractSummary:
    """Write each page's main text to `out/*.parquet`, in place of an earlier extraction there."""
    chosen, out = ExtractSettings.load(**settings), files.locate(out)
    version = extraction.version(chosen.extractor)
    inputs = find_inputs(sources, chosen, out)
    with sole_writer(out), open_work(chosen, f"{out}/_work", f"{out}/{LOG}") as work:
        work = replace(work, traffic=Traffic(chosen.connections, chosen.range_rate, work.folder))
        read = read_inputs(work, "extract", _extract, inputs, chosen.extractor, chosen.mask, version=version)
        read.require_input()
        files.remove(f"{work.folder}/gather")
        paths = [output.path for output in read.outputs]
        sizes = dict(zip(paths, files.sizes(paths), strict=True))
        parts = work.map("gather", _gather, list(enumerate(pack(sizes, sizes.__getitem__, FILE_BYTES))), out)
        for stale in set(files.find(out, ".parquet")) - set(parts):
            if parts and stale.startswith(f"{out}/{PART}"):
                files.remove(stale)
        if read.failures:
            raise inputs_left(read.failures)
        for step in ("extract", "gather"):
            files.remove(f"{work.folder}/{step}")
    damaged = {entry.source: damage for entry, group in read.readings.items() if (damage := damage_of(group))}
    return ExtractSummary(sum(output.rows for output in read.outputs), parts, damaged, read.passed_over())


def _extract(pieces: list[Piece], extractor: str | UserCode, mask: bool, out: str) -> Output:
    from longtail.corpus.texts import extract_texts, page_batches

    output = Output(f"{out}.parquet")

    def tables() -> Iterator[pa.Table]:
        yield EXTRACTED.empty_table()
        for pages in page_batches(pieces, output.readings):
            texts = extract_texts(pages, extractor, mask, clues=False)
            output.rows += len(pages)
            yield texts.append_column("text", join_lines(texts["lines"])).select(EXTRACTED.names)

    scratch.write_tables(output.path, tables())
    return output


def _gather(bundle: tuple[int, list[str]], folder: str, out: str) -> str:
    number, paths = bundle
    path = f"{folder}/{PART}{number:05d}.parquet"
    with files.parquet_writer(path, EXTRACTED) as writer:
        for table in files.stream_tables(paths):
            writer.write_table(table)
    return path
