"""How much of a page each language holds."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from longtail.corpus.schemas import LANGUAGE_COLUMNS

NO_LANGUAGE = "zxx_Zxxx"


def language_shares(lines: pa.ListArray, line_languages: pa.ListArray) -> pa.Array:
    """Each page's languages, largest first, by their share of its characters.

    A line counts for its first label. Lines in no language are left out.
    """
    sizes = pc.utf8_length(pc.list_flatten(lines)).to_numpy()
    pages = np.repeat(np.arange(len(lines)), pc.list_value_length(lines).to_numpy())
    table = pa.table({"page": pages, "language": pc.list_element(pc.list_flatten(line_languages), 0), "size": sizes})
    table = table.filter(pc.and_(pc.not_equal(table["language"], NO_LANGUAGE), pc.greater(table["size"], 0)))
    totals = table.group_by(["page", "language"], use_threads=False).aggregate([("size", "sum")])
    totals = totals.sort_by([("page", "ascending"), ("size_sum", "descending"), ("language", "ascending")])
    page, size = totals["page"].to_numpy(), totals["size_sum"].to_numpy()
    shares = pa.array(size / np.bincount(page, size)[page], pa.float32())
    kind = LANGUAGE_COLUMNS.field("language_shares").type
    entries = pa.StructArray.from_arrays([totals["language"].combine_chunks(), shares], fields=list(kind.value_type))
    return pa.ListArray.from_arrays(np.searchsorted(page, np.arange(len(lines) + 1)).astype(np.int32), entries, kind)
