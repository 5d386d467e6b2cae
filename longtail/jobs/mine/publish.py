"""Adds pairs to a folder. A sentence that is in it already is never paired again, which makes every rerun safe."""

import json
import re
from dataclasses import asdict, dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from longtail.corpus.schemas import PAIRS
from longtail.engines import Work
from longtail.engines.work import digest
from longtail.errors import UsageError
from longtail.jobs.mine.shards import Side
from longtail.mining.sentences import sentence_key, split_sentences
from longtail.storage import files

RECORD = ".mined.json"  # hidden, so that readers of the folder pass over it
FILE_ROWS = 500_000
_JOINED = re.compile(r":\d+-\d+$")  # the id of several sentences of a page

# Pairs before they get their text. Each side's rows are consecutive sentences; `id` and `url` are set for aligned ones.
CHOSEN = pa.schema(
    [
        *((f"{side}_rows", pa.list_(pa.int64())) for side in ("source", "target")),
        *((f"{side}_{name}", pa.string()) for side in ("source", "target") for name in ("id", "url")),
        ("score", pa.float32()),
    ]
)


@dataclass(frozen=True)
class MiningSummary:
    source: str
    target: str
    pairs: int
    files: list[str]  # relative to the output folder
    notes: list[str]
    encoder: str  # its name and version


@dataclass(frozen=True)
class PairFolder:
    """A folder of pairs, with a record of the run that writes it."""

    out: str
    source: str
    target: str
    run: str  # a name for the inputs and settings
    grows: bool  # a dataset's pairs grow with its documents; those of `mine` belong to one run

    @property
    def path(self) -> str:
        return f"{self.out}/pairs/{self.source}-{self.target}"

    def files(self) -> list[str]:
        return [path.removeprefix(f"{self.out}/") for path in files.find(self.path, ".parquet")]

    def begin(self) -> MiningSummary | None:
        """Claim the folder. Returns the summary if this very run has ended before."""
        path = f"{self.path}/{RECORD}"
        record = json.loads(files.read_bytes(path)) if files.exists(path) else {}
        same = record.get("run") == self.run
        if self.files() and not same and not (self.grows and record.get("grows", True)):
            raise UsageError(
                f"{self.path} holds pairs from other inputs or settings: delete that folder, or choose another --out."
            )
        if same and record["summary"] and record["summary"]["files"] == self.files():
            return MiningSummary(**record["summary"])
        self._record(None)
        return None

    def end(self, notes: list[str], encoder: str) -> MiningSummary:
        names, count = self.files(), 0
        for name in names:
            with files.open_parquet(f"{self.out}/{name}") as file:
                count += file.metadata.num_rows
        summary = MiningSummary(self.source, self.target, count, names, notes, encoder)
        self._record(summary)
        return summary

    def _record(self, summary: MiningSummary | None) -> None:
        record = {"run": self.run, "grows": self.grows, "summary": summary and asdict(summary)}
        files.write_bytes(f"{self.path}/{RECORD}", json.dumps(record).encode())


def published_rows(paths: list[str], column: str, side: Side) -> np.ndarray:
    """The rows of a side that published pairs hold, alone or joined."""
    keys = set()
    for table in files.stream_tables(paths, [f"{column}_id", column]):
        for name, text in zip(*table.to_pydict().values(), strict=True):
            keys.update(map(sentence_key, [text, *_possible_parts(text)] if _JOINED.search(name) else [text]))
    rows = side.rows_of(np.fromiter(keys, np.int64))
    return rows[rows >= 0]


def _possible_parts(text: str) -> list[str]:
    """A joint may have been a line's end, which the text no longer shows."""
    cuts = [space.start() for space in re.finditer(" ", text)]
    return [*split_sentences(text), *(text[:cut] for cut in cuts), *(text[cut:] for cut in cuts)]


def publish(work: Work, folder: PairFolder, chosen: list[str], source: Side, target: Side) -> None:
    name = digest(folder.run, folder.files())[:12]
    items = [(path, f"{folder.path}/{name}-{number:05}.parquet") for number, path in enumerate(chosen)]
    work.map("publish pairs", _write, items, source, target, unit="files")


def _write(item: tuple[str, str], source: Side, target: Side, out: str) -> None:
    chosen = files.read_table([item[0]])
    columns = {"score": chosen["score"]}
    for name, side in (("source", source), ("target", target)):
        rows = chosen[f"{name}_rows"].combine_chunks()
        sentences = side.table(rows.values.to_numpy())
        texts = pa.ListArray.from_arrays(rows.offsets, sentences["text"].combine_chunks())
        columns[name] = pc.binary_join(texts, " ")
        for column in ("id", "url"):
            usual = sentences[column].take(rows.offsets[:-1])
            columns[f"{name}_{column}"] = pc.coalesce(chosen[f"{name}_{column}"], usual)
    files.write_table(item[1], pa.table([columns[name] for name in PAIRS.names], PAIRS))
