"""Joins sets of pairs that share a language into one table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

import pyarrow as pa

from longtail import sql
from longtail.errors import UsageError
from longtail.mining.bitext.reading import SIDES
from longtail.mining.sentences import tidy
from longtail.storage.userfiles import Row

LINKS = pa.schema([("number", pa.int64()), ("shared", pa.string()), ("other", pa.string()), ("score", pa.float64())])
BATCH_ROWS = 20_000

Pairs = tuple[Sequence[str], Iterator[Row]]  # with their two labels


def join_on_shared_side(sets: Sequence[Pairs]) -> Iterator[pa.Table]:
    """A row for each shared sentence with two or more translations. The first table is empty."""
    named = {label for labels, _ in sets for label in labels}
    sets = [([_with_script(label, named) for label in labels], rows) for labels, rows in sets]
    counts = Counter(label for labels, _ in sets for label in labels)
    shared, *others = sorted(counts, key=lambda label: -counts[label])
    if counts[shared] != len(sets) or len(others) != len(sets):
        found = ", ".join("-".join(labels) for labels, _ in sets)
        raise UsageError(f"Cannot join {found}: give pairs that all have one language, and each another beside it.")
    best = (f"first(other ORDER BY score DESC, other) FILTER (number = {n})" for n in range(len(sets)))
    query = (
        f"SELECT shared, {', '.join(best)} FROM links GROUP BY shared HAVING count(DISTINCT number) > 1 ORDER BY shared"
    )
    return (table.rename_columns([shared, *others]) for table in sql.stream(query, links=_links(sets, shared)))


def _with_script(label: str, named: set[str]) -> str:
    """A column named `de` meets a folder named `deu_Latn`."""
    fuller = [other for other in named if other.startswith(f"{label}_")]
    return fuller[0] if len(fuller) == 1 else label


def _score(row: Row) -> float:
    try:
        return float(row.get("score") or 0)
    except (TypeError, ValueError):
        raise UsageError(f"The score {row['score']!r} is no number: rename that column.") from None


def _links(sets: Sequence[Pairs], shared: str) -> Iterator[pa.Table]:
    yield LINKS.empty_table()
    for number, (labels, rows) in enumerate(sets):
        own, other = SIDES if labels[0] == shared else SIDES[::-1]
        links = ((number, tidy(row[own]), row[other], _score(row)) for row in rows)
        while batch := list(islice((link for link in links if link[1] and link[2]), BATCH_ROWS)):
            yield pa.table(list(zip(*batch, strict=True)), LINKS)
