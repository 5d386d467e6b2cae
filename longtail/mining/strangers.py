"""Finds sentences in another language than their side's.

The identifier may not know a side's language, or may take it for a neighbour. So it is trusted only as far as its
verdicts on a sample of that side bear out.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from longtail.filters.language import load_identifier
from longtail.filters.language.codes import NO_LANGUAGE, UNKNOWN
from longtail.settings.language import ModelSettings

SURE, FEWEST_LETTERS = 0.95, 30
KNOWN_SHARE, USUAL_SHARE, RARE_SHARE = 0.8, 0.25, 0.005
ENGLISH = "eng_Latn"


def label_shares(sample: Sequence[str]) -> dict[str, float]:
    """The share of the sample that the identifier gives each label, commonest first."""
    votes = Counter[str]()
    for sentence, (labels, _) in zip(sample, _identify(sample), strict=True):
        votes[labels[0]] += min(len(sentence), 200)
    return {label: count / votes.total() for label, count in votes.most_common()}


def are_strangers(sentences: Sequence[str], label: str, shares: dict[str, float], other_side: str) -> np.ndarray:
    known = shares.get(label, 0) >= KNOWN_SHARE

    def is_foreign(found: str) -> bool:
        if found in (label, NO_LANGUAGE) or found.startswith(UNKNOWN):
            return False
        if found in (other_side, ENGLISH):
            return shares.get(found, 0) < USUAL_SHARE
        return known and shares.get(found, 0) < RARE_SHARE

    verdicts = zip(sentences, _identify(sentences), strict=True)
    return np.array(
        [
            len(text) >= FEWEST_LETTERS and sure >= SURE and all(map(is_foreign, found))
            for text, (found, sure) in verdicts
        ],
        bool,
    )


def _identify(sentences: Sequence[str]) -> list[tuple[list[str], float]]:
    found = load_identifier(ModelSettings()).identify_lines(pa.array(sentences, pa.string()))
    return list(zip(found["languages"].to_pylist(), found["probability"].to_pylist(), strict=True))
