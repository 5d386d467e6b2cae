"""Merges mined and aligned pairs. A published sentence is never paired again, which makes every rerun safe."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa

from longtail.corpus.schemas import conform
from longtail.engines import Work
from longtail.jobs.mine.arrays import Sized
from longtail.jobs.mine.contest import ENDS, ROWS, contest, write_claims
from longtail.jobs.mine.joins import look_up, regroup, write_tables
from longtail.jobs.mine.matches import Matches
from longtail.jobs.mine.shards import Side
from longtail.mining.sentences import sentence_key, split_sentences
from longtail.storage import files

# Pairs before they get their text. Aligned ones may join sentences, and name the page that they were aligned on.
CHOSEN = pa.schema(
    [
        ("name", pa.int64()),
        ("rank", pa.float64()),
        *((column, pa.list_(pa.int64())) for column in ROWS),
        *((f"{end}_{name}", pa.string()) for end in ENDS for name in ("id", "url")),
        ("score", pa.float32()),
    ]
)
FILE_ROWS = 250_000

_JOINED = re.compile(r":\d+-\d+$")  # the id of several sentences of a page


def choose(
    work: Work, matches: Matches, aligned: list[str], sides: Mapping[str, Side], published: list[str], least: float
) -> tuple[list[list[str]], float]:
    """The new pairs as CHOSEN, in a group of files for each file to publish, and the best score of any candidate."""
    step = "choose pairs"
    offers = work.map(step, _claim_mined, matches.winners, matches, least)
    offers += work.map(step, _claim_aligned, aligned, least)
    claims, held = [offer for offer, _ in offers], []
    for column, side in sides.items():
        keys = work.map("read published pairs", _published_keys, published, column)
        held.append(look_up(work, "find published sentences", keys, "key", side.index("key", "row")))
    claims += work.map(step, _claim_published, list(zip(*held, strict=True)))
    paths, counts = zip(*(part.winners for part in contest(work, step, claims)), strict=True)
    chosen = regroup(work, step, paths, "name", -(-sum(counts) // FILE_ROWS)) if any(counts) else []
    return chosen, max(best for _, best in offers)


def _claim_mined(path: str, matches: Matches, least: float, out: str) -> tuple[Sized, float]:
    table = matches.read(path)
    bounds, score = np.arange(len(table) + 1, dtype=np.int32), np.float32(table["probability"].to_numpy())
    lists = {column: pa.ListArray.from_arrays(bounds, table[column].combine_chunks()) for column in ROWS}
    return _claim(conform(table, CHOSEN, score=score, rank=score, **lists), least, out)


def _claim_aligned(path: str, least: float, out: str) -> tuple[Sized, float]:
    return _claim(files.read_table([path]).cast(CHOSEN), least, out)


def _claim(table: pa.Table, least: float, out: str) -> tuple[Sized, float]:
    scores = table["score"].to_numpy()
    return write_claims(f"{out}.parquet", table.filter(scores >= least)), float(scores.max(initial=0))


def _claim_published(fetched: Sequence[list[str]], out: str) -> Sized:
    taken = [files.read_table(paths, ["row"])["row"].to_numpy() for paths in fetched]
    return write_claims(f"{out}.parquet", CHOSEN.empty_table(), taken)


def _published_keys(path: str, column: str, out: str) -> list[str]:
    """Of the sentences of one side that published pairs hold, alone or joined."""

    def keys(table: pa.Table) -> pa.Table:
        pairs = zip(*table.to_pydict().values(), strict=True)
        texts = (part for name, text in pairs for part in (_possible_parts(text) if _JOINED.search(name) else [text]))
        return pa.table({"key": np.fromiter(map(sentence_key, texts), np.int64)})

    return [write_tables(f"{out}.parquet", map(keys, files.stream_tables([path], [f"{column}_id", column])))]


def _possible_parts(text: str) -> list[str]:
    """A joint may have been a line's end or an older rule's split, which the text no longer shows."""
    cuts = [space.start() for space in re.finditer(" ", text)]
    return [text, *split_sentences(text), *(text[:cut] for cut in cuts), *(text[cut:] for cut in cuts)]
