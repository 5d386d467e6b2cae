"""Finds the sentences of a side that published pairs hold, even if those pairs' pages were cut at other places."""

import re

import numpy as np
import pyarrow as pa

from longtail.engines import Work
from longtail.jobs.mine.arrays import Sized, write_arrays
from longtail.jobs.mine.joins import index_tables, look_up, partitions_for
from longtail.jobs.mine.shards import Shard, Side
from longtail.mining.sentences import inner_sentences, sentence_key, split_sentences
from longtail.storage import files

KEYS = pa.schema([("key", pa.int64())])

_ON_A_PAGE = re.compile(r":\d+(-\d+)?$")  # the id of one sentence, or of several


def find_published(work: Work, published: list[str], column: str, side: Side) -> list[str]:
    """For each shard, a file with the `rows` that are, are part of, or hold a text in `column` of `published`."""
    step = "find published sentences"
    paths, counts = zip(*work.map(step, _published_keys, published, column), strict=True)
    index = index_tables(work, step, paths, "key", partitions_for(sum(counts)), [])
    own = work.map(step, _own_keys, side.shards)
    return work.map(step, _rows_found, list(zip(own, look_up(work, step, own, "key", index), strict=True)))


def _published_keys(path: str, column: str, out: str) -> Sized:
    count = 0
    with files.parquet_writer(f"{out}.parquet", KEYS) as writer:
        for table in files.stream_tables([path], [f"{column}_id", column]):
            pairs = zip(*table.to_pydict().values(), strict=True)
            keys = np.fromiter((sentence_key(part) for pair in pairs for part in _possible_parts(*pair)), np.int64)
            writer.write_table(pa.table([keys], KEYS))
            count += len(keys)
    return f"{out}.parquet", count


def _possible_parts(name: str, text: str) -> set[str]:
    """A joint may have been a line's end, which the text no longer shows."""
    if not (numbers := _ON_A_PAGE.search(name)):
        return {text}
    cuts = [space.start() for space in re.finditer(" ", text)] if numbers[1] else []
    return {text, *split_sentences(text), *(text[:cut] for cut in cuts), *(text[cut:] for cut in cuts)}


def _own_keys(shard: Shard, out: str) -> list[str]:
    table = shard.read(["key", "row", "id", "text"])
    sentences = zip(*table.drop_columns("key").to_pydict().values(), strict=True)
    inner = [
        {"key": sentence_key(part), "row": row}
        for row, name, text in sentences
        if _ON_A_PAGE.search(name)
        for part in inner_sentences(text)
    ]
    whole = table.select(["key", "row"])
    return [files.write_table(f"{out}.parquet", pa.concat_tables([whole, pa.Table.from_pylist(inner, whole.schema)]))]


def _rows_found(item: tuple[list[str], list[str]], out: str) -> str:
    own, found = map(files.read_table, item)
    held = np.isin(own["key"].to_numpy(), found["key"].to_numpy())
    return write_arrays(f"{out}.npz", rows=np.unique(own["row"].to_numpy()[held]))
