"""Text that the model chose, and that a reader would not take for a part of the page's own."""

import numpy as np

from longtail.corpus.extraction.blocks import Blocks
from longtail.corpus.extraction.markup import EXTRA, FOLD


def without_extras(page: Blocks, kept: np.ndarray) -> np.ndarray:
    """Leave out hidden text and authors' biographies, unless they are most of the text: then a script shows them."""
    elements, blocks = page.elements, page.blocks
    extras = np.flatnonzero(elements["hints"] & (EXTRA | FOLD) == EXTRA)
    if not len(extras):
        return kept
    depths, sizes = elements["depth"][blocks["holder"][kept]], blocks["end"][kept] - blocks["start"][kept]
    ends, is_extra = np.append(0, sizes.cumsum()), np.zeros(len(kept), bool)
    firsts, lasts = (kept.searchsorted(elements[end][extras]) for end in ("first", "last"))
    minor = (firsts < lasts) & (ends[lasts] - ends[firsts] < ends[-1] / 2)
    for element, first, last in zip(extras[minor], firsts[minor], lasts[minor], strict=True):
        is_extra[first:last] |= depths[first:last] >= elements["depth"][element]  # not a block that it is a part of
    return kept[~is_extra] if sizes @ is_extra < ends[-1] / 2 else kept
