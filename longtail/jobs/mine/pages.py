"""Reads two folders of documents. Of a big side above its cap, the pages closest to the small side come first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from longtail.engines import Work
from longtail.filters.hosts import host_of
from longtail.filters.language.codes import canonical, names_of
from longtail.jobs.mine.arrays import read_arrays, write_arrays
from longtail.jobs.mine.sides import Read, choose_label, stamps, write_sentences
from longtail.mining.inputs import Sentence
from longtail.mining.links import Links, hash_text
from longtail.mining.sentences import sentence_key, split_sentences
from longtail.storage import files

PAGES = pa.schema(
    [("id", pa.string()), ("url", pa.string()), ("links", pa.list_(pa.int64())), ("keys", pa.list_(pa.int64()))]
)
COLUMNS = ("id", "url", "text", "alternates")
LINKED, SAME_HOST, UNRELATED = range(3)
LOTS = 65_536  # pages of one kind are drawn by lot, so a refresh keeps nearly the same ones


@dataclass(frozen=True)
class Cap:
    related: str  # the small side's links and hosts
    last_rank: int


def are_documents(paths: Sequence[str]) -> bool:
    try:
        with files.open_parquet(paths[0]) as file:
            return {*COLUMNS, "language"} <= set(file.schema_arrow.names)
    except (OSError, ValueError):
        return False


def name_documents(paths: Sequence[str], allowed: tuple[str, ...]) -> str:
    """The label that the documents carry, unless the user means another."""
    found = next(files.stream_tables(paths, ["language"]), None)
    return choose_label([canonical(str(found["language"][0]))] if found else [], allowed)


def read_documents(
    work: Work, paths: Sequence[list[str]], labels: Sequence[str], most: int
) -> tuple[list[list[Read]], list[str]]:
    """Both sides' sentences and pages, and a note if the cap left some out."""
    names = sorted({name for label in labels for name in names_of(label)})
    marked = [stamps(side) for side in paths]
    sizes = [sum(work.map("count sentences", _count, side, unit="files")) for side in marked]
    big = int(sizes[1] >= sizes[0])
    reads, notes, cap = [list[Read](), list[Read]()], [], None
    reads[1 - big] = work.map("read documents", _read, marked[1 - big], names, None, unit="files")
    if sizes[big] > most:
        (related,) = work.map("list hosts", _list_related, [[read.pages for read in reads[1 - big]]])
        counts = work.map("rank pages", _count_by_rank, marked[big], names, related, unit="files")
        ((last_rank, taken),) = work.map("apply cap", _find_last_rank, [counts], most)
        cap = Cap(related, last_rank)
        notes.append(
            f"Took {taken:,} of {sizes[big]:,} {labels[big]} sentences, from linked pages and the hosts of"
            f" {labels[1 - big]} first: raise --max-big-side to search more."
        )
    reads[big] = work.map("read documents", _read, marked[big], names, cap, unit="files")
    return reads, notes


def _pages(path: str, names: list[str], related: str | None) -> Iterator[dict[str, Any]]:
    """Each page with its `links`, and with its `rank` if the small side is given."""
    links = Links(names)
    known = {name: set(keys.tolist()) for name, keys in read_arrays(related).items()} if related else None
    for table in files.stream_tables([path], COLUMNS):
        for page in table.to_pylist():
            page["links"] = links.of(page["url"], [alternate["url"] for alternate in page["alternates"] or ()])
            if known:
                near = SAME_HOST if _host_key(page["url"]) in known["hosts"] else UNRELATED
                kind = near if known["links"].isdisjoint(page["links"]) else LINKED
                page["rank"] = kind * LOTS + hash_text(page["id"]) % LOTS
            yield page


def _host_key(url: str | None) -> int:
    return hash_text((host_of(url) or "").removeprefix("www."))


def _count(stamped: tuple[str, str], out: str) -> int:
    tables = files.stream_tables([stamped[0]], ["text"])
    return sum(len(split_sentences(text or "")) for table in tables for text in table["text"].to_pylist())


def _list_related(paths: list[str], out: str) -> str:
    pages = files.read_table(paths, ["url", "links"]) if paths else PAGES.empty_table()
    hosts = np.array([_host_key(url) for url in pages["url"].to_pylist() if url], np.int64)
    return write_arrays(f"{out}.npz", links=pc.list_flatten(pages["links"]).to_numpy(), hosts=np.unique(hosts))


def _count_by_rank(stamped: tuple[str, str], names: list[str], related: str, out: str) -> str:
    counts = np.zeros((UNRELATED + 1) * LOTS, np.int32)
    for page in _pages(stamped[0], names, related):
        counts[page["rank"]] += len(split_sentences(page["text"] or ""))
    return write_arrays(f"{out}.npz", counts=counts)


def _find_last_rank(paths: list[str], most: int, out: str) -> tuple[int, int]:
    totals = np.cumsum(sum(read_arrays(path)["counts"].astype(np.int64) for path in paths))
    last = int(np.searchsorted(totals, most))
    return last, int(totals[last])


def _read(stamped: tuple[str, str], names: list[str], cap: Cap | None, out: str) -> Read:
    pages = []

    def sentences() -> Iterator[Sentence]:
        for page in _pages(stamped[0], names, cap.related if cap else None):
            if not cap or page["rank"] <= cap.last_rank:
                texts = split_sentences(page.pop("text") or "")
                pages.append(page | {"keys": np.array([sentence_key(text) for text in texts], np.int64)})
                yield from ((f"{page['id']}:{number}", text, page["url"]) for number, text in enumerate(texts, 1))

    read = write_sentences(sentences(), out, f"{out}-pages.parquet")
    files.write_table(f"{out}-pages.parquet", pa.Table.from_pylist(pages, PAGES))
    return read
