"""A side as shards of distinct sentences with their vectors.

Each shard holds a range of keys, in order. So a sentence's row number does not depend on the number of shards,
the first rows are a fair sample, and a stored file's name says which sentences it may hold.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import pyarrow as pa

from longtail.engines import Work
from longtail.engines.work import digest
from longtail.jobs.mine.arrays import read_arrays, write_arrays
from longtail.jobs.mine.sides import SENTENCES, Read
from longtail.mining.encoders import embed_for_mining
from longtail.settings.mining import EncoderSettings
from longtail.storage import files

SMALLEST_SHARD, LARGEST_SHARD, USUAL_SHARDS = 1024, 65_536, 64
KEY_BITS = 63


@dataclass(frozen=True)
class Shard:
    sentences: str
    first: int  # row number
    count: int
    vectors: list[str]  # the stored files that hold them

    def read(self) -> tuple[list[str], np.ndarray]:
        table = files.read_table([self.sentences], ["key", "text"])
        keys, vectors = table["key"].to_numpy(), None
        for stored in map(read_arrays, self.vectors):
            vectors = np.empty((len(keys), stored["vectors"].shape[1]), np.float16) if vectors is None else vectors
            _, here, there = np.intersect1d(keys, stored["keys"], assume_unique=True, return_indices=True)
            vectors[here] = stored["vectors"][there]
        return table["text"].to_pylist(), np.asarray(vectors)


@dataclass(frozen=True)
class Side:
    label: str
    shards: list[Shard]

    def __len__(self) -> int:
        return sum(shard.count for shard in self.shards)

    def table(self, rows: np.ndarray) -> pa.Table:
        """The SENTENCES at `rows`, in that order."""
        distinct, back = np.unique(rows, return_inverse=True)
        parts = [files.read_table([shard.sentences]).take(places) for shard, places in self._locate(distinct)]
        return pa.concat_tables([SENTENCES.empty_table(), *parts]).take(back)

    def read(self, rows: np.ndarray) -> tuple[list[str], np.ndarray]:
        """The texts and float16 vectors at `rows`, in that order."""
        distinct, back = np.unique(rows, return_inverse=True)
        texts, vectors = [], []
        for shard, places in list(self._locate(distinct)) or [(self.shards[0], distinct)]:
            shard_texts, shard_vectors = shard.read()
            texts += [shard_texts[place] for place in places]
            vectors.append(shard_vectors[places])
        return [texts[place] for place in back], np.concatenate(vectors)[back]

    def rows_of(self, keys: np.ndarray) -> np.ndarray:
        """Each key's row, or -1."""
        rows = np.full(len(keys), -1)
        for shard in self.shards:
            present = files.read_table([shard.sentences], ["key"])["key"].to_numpy()
            inside = np.flatnonzero((keys >= present[0]) & (keys <= present[-1]))
            places = np.searchsorted(present, keys[inside])
            rows[inside] = np.where(present[places] == keys[inside], shard.first + places, -1)
        return rows

    def _locate(self, rows: np.ndarray) -> Iterator[tuple[Shard, np.ndarray]]:
        for shard in self.shards:
            start, end = np.searchsorted(rows, [shard.first, shard.first + shard.count])
            if start < end:
                yield shard, rows[start:end] - shard.first


def shard_size(total: int) -> int:
    return min(max(total // USUAL_SHARDS, SMALLEST_SHARD), LARGEST_SHARD)


def embed_side(work: Work, label: str, reads: Sequence[Read], store: str, encoder: EncoderSettings) -> Side:
    """Drop repeated sentences, and embed those that the folder `store` has no vector for."""
    parts = {part: count for read in reads for part, count in read.parts.items()}
    bits = (max(sum(parts.values()) - 1, 0) // shard_size(sum(parts.values()))).bit_length()
    partitions = work.shuffle("shuffle sentences", work.map("route sentences", _route, list(parts), bits), 1 << bits)
    ranges = [_Range(number << KEY_BITS - bits, (number + 1 << KEY_BITS - bits) - 1) for number in range(1 << bits)]
    stored = {path: _Range.of(path) for path in files.find(store, ".npz")}
    items = [
        (paths, keys, [path for path, held in stored.items() if held.low <= keys.high and keys.low <= held.high])
        for paths, keys in zip(partitions, ranges, strict=True)
        if paths
    ]
    sizes = [sum(parts.values()) / len(items) for _ in items]
    done = work.map(f"embed {label}", _embed, items, store, encoder, gpu=True, sizes=sizes, unit="sentences")
    firsts = accumulate((shard.count for shard in done), initial=0)
    return Side(label, [Shard(s.sentences, first, s.count, s.vectors) for s, first in zip(done, firsts, strict=False)])


@dataclass(frozen=True)
class _Range:
    low: int
    high: int

    @classmethod
    def of(cls, path: str) -> "_Range":
        low, high, _ = path.rpartition("/")[2].split("-")
        return cls(int(low, 16), int(high, 16))


def _route(part: str, bits: int, out: str) -> str:
    table = files.read_table([part])
    partition = pa.array(table["key"].to_numpy() >> KEY_BITS - bits)
    return files.write_table(f"{out}.parquet", table.append_column("partition", partition))


def _embed(item: tuple[list[str], _Range, list[str]], store: str, settings: EncoderSettings, out: str) -> Shard:
    paths, held, stored = item
    table = SENTENCES.empty_table()
    for more in files.stream_tables(paths, SENTENCES.names):  # a part at a time: one sentence may recur endlessly
        table = pa.concat_tables([table, more])
        table = _distinct(table) if len(table) > 4 * LARGEST_SHARD else table
    table = _distinct(table)
    keys, missing, used = table["key"].to_numpy(), np.ones(len(table), bool), []
    for path in stored:
        if (found := missing & np.isin(keys, read_arrays(path, "keys")["keys"])).any():
            missing &= ~found
            used.append(path)
    if missing.any():
        vectors = embed_for_mining(table["text"].filter(missing).to_pylist(), settings)
        path = f"{store}/{held.low:016x}-{held.high:016x}-{digest(keys[missing].tolist())}.npz"
        used.append(write_arrays(path, keys=keys[missing], vectors=vectors))
    return Shard(files.write_table(f"{out}.parquet", table), 0, len(table), used)


def _distinct(table: pa.Table) -> pa.Table:
    table = table.sort_by([(column, "ascending") for column in ("key", "id", "url", "text")])
    return table.take(np.unique(table["key"].to_numpy(), return_index=True)[1])
