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
    rows = np.flatnonzero((counts > 0) & (counts <= _MOST_WORDS))
    firsts = words.line_bounds[rows]
    ends_clause = pc.match_substring_regex(lines.take(rows), _CLAUSE_END).to_numpy(zero_copy_only=False)
    is_entry = (words.bounds[firsts + 1] - words.bounds[firsts] > _SHORT_WORD) & ~ends_clause
    rows, firsts = rows[is_entry], firsts[is_entry]
    openings = words.keys[firsts].view(np.int64) ^ page[rows]
    _, alike, sizes = np.unique(openings, return_inverse=True, return_counts=True)
    weights = np.ones(len(lines))
    weights[rows[sizes[alike] >= FEWEST_ENTRIES]] = ENTRY_WEIGHT
    return weights
