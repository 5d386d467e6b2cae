"""Hands the markup around each kept block on to the line filter, which would otherwise see bare text."""

import numpy as np

from longtail.corpus.extraction import features
from longtail.corpus.extraction.blocks import Blocks
from longtail.corpus.extraction.features import Description
from longtail.corpus.extraction.markup import HINTS
from longtail.filters.quality.marks import CONFIDENCE, MARKS, ROLES
from longtail.kernels import kernel

_MINOR = 150  # a hint's weight on a container of under 40% of the page's prose
_BODY_SHARE = 0.3  # of the page's prose, in blocks with the same tags and classes above them
_SCORE = -1  # in place of a feature
# For each mark, a feature and the bounds that it lies between.
_RANGES = {role: (features.HINTED + list(HINTS).index(role), _MINOR, np.inf) for role in ROLES} | {
    "known": (features.LENGTH, -np.inf, np.inf),
    "linked": (features.LINKED, 0.6, np.inf),
    "has_link": (features.LINKED, 0, np.inf),
    "bold": (features.BOLD, 0.6, np.inf),
    "italic": (features.ITALIC, 0.6, np.inf),
    "after_image": (features.IMAGES, 0, np.inf),
    "is_headline": (features.FROM_HEADLINE, -1, 1),
    "before_headline": (features.FROM_HEADLINE, -np.inf, 0),
    "like_the_body": (features.GROUP_SHARE, _BODY_SHARE, np.inf),
    "copied": (features.COPIES, 0, 2),  # which holds for a block that stands once, so the bit is flipped
}
_RANGES |= {level: (_SCORE, least, np.inf) for level, least in CONFIDENCE.items()}
_ROWS = np.array([_RANGES[mark][0] for mark in MARKS])
_BOUNDS = np.array([_RANGES[mark][1:] for mark in MARKS], np.float32)
_FLIPPED = 1 << MARKS.index("copied")


def mark_blocks(described: Description, page: Blocks, kept: np.ndarray, scores: np.ndarray) -> dict[str, int]:
    """The `MARKS` of each block, by its text."""
    marks = _mark(described.features, scores, kept, _ROWS, _BOUNDS).tolist()
    text, starts, ends = page.text.tobytes(), page.blocks["start"][kept].tolist(), page.blocks["end"][kept].tolist()
    blocks = zip(starts, ends, marks, strict=True)
    return {text[start:end].decode(errors="ignore").strip(): mark for start, end, mark in blocks}


@kernel
def _mark(values: np.ndarray, scores: np.ndarray, kept: np.ndarray, rows: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    marks = np.full(len(kept), _FLIPPED)
    for bit in range(len(rows)):
        for at in range(len(kept)):
            value = scores[kept[at]] if rows[bit] == _SCORE else values[rows[bit], kept[at]]
            marks[at] ^= ((value > bounds[bit, 0]) & (value < bounds[bit, 1])) << bit
    return marks
