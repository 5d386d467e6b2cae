"""Lists whose entries all open with one word, such as a genus and its species.

They are in no language, but that word, said so often, makes them look sure to be in one.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from longtail.filters.language.own.words import FULL_WEIGHT, Words

FEWEST_ENTRIES, ENTRY_WEIGHT = 5, 0.2
# The lines of a picture book or a song often open alike too. But they have more words besides names, open with a short
# word, or end a clause.
_MOST_WORDS, _SHORT_WORD, _CLAUSE_END = 3, 3, r"[\p{Po}\p{Pf}]$"


def line_weights(lines: pa.Array, words: Words, page: np.ndarray) -> np.ndarray:
    """How much each line's letters count towards the language of its `page`."""
    counts = np.diff(np.append(0, (words.weights == FULL_WEIGHT).cumsum())[words.line_bounds])
    firsts, openings = words.line_bounds[:-1], np.zeros(len(lines), np.int64)

    def opening_alike(rows: np.ndarray) -> np.ndarray:
        _, kind, sizes = np.unique(openings[rows] ^ page[rows], return_inverse=True, return_counts=True)
        return rows[sizes[kind] >= FEWEST_ENTRIES]

    rows = np.flatnonzero((counts > 0) & (counts <= _MOST_WORDS))
    openings[rows] = words.keys[firsts[rows]].view(np.int64)
    rows = opening_alike(rows[words.bounds[firsts[rows] + 1] - words.bounds[firsts[rows]] > _SHORT_WORD])
    ends_clause = pc.match_substring_regex(lines.take(rows), _CLAUSE_END).to_numpy(zero_copy_only=False)
    weights = np.ones(len(lines))
    weights[opening_alike(rows[~ends_clause])] = ENTRY_WEIGHT
    return weights
