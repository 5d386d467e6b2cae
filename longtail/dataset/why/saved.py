"""The text of a saved page that the extractor passes over."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from longtail.corpus.extraction.features import describe
from longtail.corpus.extraction.inline import as_shown
from longtail.corpus.extraction.isolation import Isolated
from longtail.corpus.extraction.joining import join
from longtail.corpus.extraction.parsing import Tree
from longtail.corpus.extraction.result import Extraction
from longtail.corpus.extraction.web_pages import Marked, extract_with
from longtail.corpus.readers.base import Piece
from longtail.corpus.texts import page_batches
from longtail.dataset.why.outcomes import Outcome
from longtail.filters.lines import split_lines
from longtail.filters.privacy import mask_lines


def add_unextracted(path: str, outcomes: Sequence[Outcome], mask: bool) -> None:
    """Only for a file of one page, and only if that was parsed and has not opted out."""
    wholes = [outcome for outcome in outcomes if not outcome.parent_id]
    if len(wholes) != 1 or not (wholes[0].lines or wholes[0].reason == "no_text"):
        return
    pages = [page for batch in page_batches([Piece(path, path)], []) for page in batch]
    if len(pages) == 1 and pages[0].is_html:
        (found,) = Isolated(partial(extract_with, _all_text), Extraction.failed).map(pages)
        lines, extracted = split_lines(pa.array([found.text])), {line.text for one in outcomes for line in one.lines}
        lines = mask_lines(lines, [pages[0].url]) if mask else lines
        wholes[0].not_extracted = [line for line in lines[0].as_py() if line not in extracted]


def _all_text(html: bytes, tree: Tree) -> Marked:
    described = describe(tree)
    return join(*as_shown(described.page, np.arange(len(described.page.blocks)))) if described else "", {}
