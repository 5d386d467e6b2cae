"""Merges mined and aligned pairs. A published sentence is never paired again, which makes every rerun safe."""

import re
from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from longtail.corpus.schemas import conform
from longtail.engines import Work
from longtail.jobs.mine.arrays import read_arrays
from longtail.jobs.mine.rounds import Matches
from longtail.jobs.mine.shards import Side
from longtail.mining.sentences import sentence_key, split_sentences
from longtail.storage import files

ENDS = ("small", "big")
# Pairs before they get their text. Aligned ones may join sentences, and name the page that they were aligned on.
CHOSEN = pa.schema(
    [
        *((f"{end}_rows", pa.list_(pa.int64())) for end in ENDS),
        *((f"{end}_{name}", pa.string()) for end in ENDS for name in ("id", "url")),
        ("score", pa.float32()),
    ]
)
FILE_ROWS = 500_000
ALIGNED_LEAD = 0.3  # half of a split sentence also looks like a sure match, but only the alignment has it whole

_JOINED = re.compile(r":\d+-\d+$")  # the id of several sentences of a page


def choose(
    work: Work, matches: Matches, aligned: list[str], sides: Mapping[str, Side], published: list[str], least: float
) -> tuple[list[str], float]:
    """Files of the new pairs, best first, and the best score that any candidate had."""
    return work.map("choose pairs", _choose, [matches], aligned, sides, published, least)[0]


def _choose(
    matches: Matches, aligned: list[str], sides: Mapping[str, Side], published: list[str], least: float, out: str
) -> tuple[list[str], float]:
    *matched, probability = read_arrays(matches.arrays).values()
    bounds = np.arange(len(probability) + 1, dtype=np.int32)
    lists = {f"{end}_rows": pa.ListArray.from_arrays(bounds, rows) for end, rows in zip(ENDS, matched, strict=True)}
    mined = conform(pa.table({"score": np.float32(probability)}), CHOSEN, **lists)
    table = pa.concat_tables([mined, files.read_table(aligned, CHOSEN.names).cast(CHOSEN) if aligned else mined[:0]])
    scores = table["score"].to_numpy()
    rank = scores + ALIGNED_LEAD * (np.arange(len(table)) >= len(mined))
    order = np.argsort(-rank, kind="stable")
    table = table.take(order[scores[order] >= least])

    taken = [_published(published, column, side) for column, side in sides.items()]
    free = np.zeros(len(table), bool)
    for place, pair in enumerate(zip(*(table[f"{end}_rows"] for end in ENDS), strict=True)):
        small, big = (rows.as_py() for rows in pair)
        if not (taken[0][small].any() or taken[1][big].any()):
            free[place] = taken[0][small] = taken[1][big] = True
    table = table.filter(free).sort_by([("score", "descending")])
    starts = range(0, len(table), FILE_ROWS)
    paths = [files.write_table(f"{out}-{start}.parquet", table.slice(start, FILE_ROWS)) for start in starts]
    return paths, float(scores.max(initial=0))


def _published(paths: list[str], column: str, side: Side) -> np.ndarray:
    """Which rows of a side the published pairs hold, alone or joined."""
    keys: set[int] = set()
    for table in files.stream_tables(paths, [f"{column}_id", column]):
        for name, text in zip(*table.to_pydict().values(), strict=True):
            keys.update(map(sentence_key, [text, *_possible_parts(text)] if _JOINED.search(name) else [text]))
    rows, taken = side.rows_of(np.fromiter(keys, np.int64)), np.zeros(len(side), bool)
    taken[rows[rows >= 0]] = True
    return taken


def _possible_parts(text: str) -> list[str]:
    """A joint may have been a line's end, which the text no longer shows."""
    cuts = [space.start() for space in re.finditer(" ", text)]
    return [*split_sentences(text), *(text[:cut] for cut in cuts), *(text[cut:] for cut in cuts)]
