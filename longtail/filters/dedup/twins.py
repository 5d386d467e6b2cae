"""Pages that were distinct until their hosts' repeated lines were cut, such as one article under two long menus."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from longtail.filters.dedup.groups import best_rows
from longtail.filters.dedup.signatures import hash_strings


def split_twins(documents: pa.Table) -> tuple[pa.Table, pa.Table]:
    """Of rows in one language: those that stay, and the others with their `reason` and `duplicate_of`."""
    rows, sizes = np.arange(len(documents)), documents["cluster_size"].to_numpy()
    is_page = documents["parent_id"].is_null().to_numpy()
    best = best_rows(hash_strings(documents["text"]), is_page << 62 | sizes, hash_strings(documents["id"]))
    stays = best == rows
    twins = documents.filter(~stays).append_column("duplicate_of", documents["id"].take(best[~stays]))
    twins = twins.append_column("reason", pa.repeat("exact_duplicate", len(twins)))
    totals = np.bincount(best, sizes, len(rows)).astype(np.int64)
    documents = documents.set_column(documents.column_names.index("cluster_size"), "cluster_size", [totals])
    return documents if stays.all() else documents.filter(stays), twins


def redirect(originals: pa.ChunkedArray, twins: pa.Table) -> pa.ChunkedArray:
    """A `duplicate_of` column in which each twin has given way to the row that stays."""
    return pc.coalesce(twins["duplicate_of"].take(pc.index_in(originals, twins["id"].combine_chunks())), originals)
