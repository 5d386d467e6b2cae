"""The decisions that need one page only: the line cut and the document rules. What stays is signed for dedup."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from longtail.corpus.schemas import conform
from longtail.filters.dedup.clusters import rank_pages
from longtail.filters.dedup.repeats import line_keys
from longtail.filters.dedup.signatures import SIGNATURE_COLUMNS, hash_strings, sign
from longtail.filters.hosts import host_of
from longtail.filters.language.codes import NO_LANGUAGE
from longtail.filters.lines import join_lines, keep_lines, owners
from longtail.filters.privacy import MASKED_HOST
from longtail.filters.quality.documents import count_letters, judge_documents
from longtail.filters.quality.lines import lines_to_keep
from longtail.settings.build import ScreenSettings
from longtail.storage import files

SCREENED = pa.schema(
    [
        ("id", pa.string()),
        ("language", pa.string()),
        ("reason", pa.string()),
        ("rank", pa.int64()),
        ("bytes", pa.int64()),
        ("line_keys", pa.list_(pa.int64())),  # of the lines that stay
        *SIGNATURE_COLUMNS,
    ]
)
NEEDED = ["id", "parent_id", "url", "language", "reason", "lines", "line_quality", "line_categories"]


def screen(scanned: str, settings: ScreenSettings, out: str) -> str:
    """Write a row of `SCREENED` for each row of a scanned file, in its order."""
    with files.parquet_writer(f"{out}.parquet", SCREENED) as writer:
        for rows in files.stream_tables([scanned], NEEDED):
            writer.write_table(_screen_rows(rows, settings))
    return f"{out}.parquet"


def good_lines(rows: pa.Table, settings: ScreenSettings) -> np.ndarray:
    """A flat mask over the lines of scanned rows."""
    quality, categories = (rows[name].combine_chunks().flatten() for name in ("line_quality", "line_categories"))
    return lines_to_keep(quality.to_numpy(), categories, settings)


def _screen_rows(rows: pa.Table, settings: ScreenSettings) -> pa.Table:
    whole = rows["lines"].combine_chunks()
    lines = keep_lines(whole, good_lines(rows, settings))
    texts = join_lines(lines)
    reasons = judge_documents(texts, settings.min_letters)
    # Where the cut left too little, the whole page says best what was wrong with it.
    short = np.flatnonzero(reasons == "too_short")
    reasons[short] = [
        why or "junk_lines" for why in judge_documents(join_lines(whole.take(short)), settings.min_letters)
    ]
    no_language = pc.if_else(pc.equal(rows["language"], NO_LANGUAGE), "no_language", None)
    hosts = pa.array(
        [None if (host := host_of(url)) == MASKED_HOST else host for url in rows["url"].to_pylist()], "string"
    )
    letters = count_letters(lines.flatten())
    lengths = np.bincount(owners(lines), letters, len(rows)).astype(np.int64)
    is_part = pc.or_(rows["parent_id"].is_valid(), pc.is_in(rows["id"], rows["parent_id"].combine_chunks()))
    signatures = sign(texts)
    return conform(
        rows,
        SCREENED,
        reason=pc.coalesce(rows["reason"], pa.array(reasons, pa.string()), no_language),
        rank=rank_pages(lengths, hash_strings(rows["id"]), ~is_part.to_numpy()),
        bytes=pc.binary_length(texts),
        line_keys=pa.ListArray.from_arrays(lines.offsets, line_keys(lines, hosts, rows["language"], letters)),
        text_hash=signatures["text_hash"],
        signature=signatures["signature"],
    )
