"""Pairs up translated pages, by their links and by the sentences that they were found to share, and aligns them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from longtail.engines import Work
from longtail.jobs.mine.arrays import read_arrays
from longtail.jobs.mine.choice import CHOSEN, ENDS
from longtail.jobs.mine.profiles import Profile
from longtail.jobs.mine.rounds import Matches
from longtail.jobs.mine.sides import Read
from longtail.mining.alignment import MOST_CELLS, Text, align
from longtail.mining.evidence import is_copy
from longtail.mining.links import linked_pages
from longtail.mining.strangers import are_strangers
from longtail.storage import files

FEWEST_SHARED = 3
BUNDLE_SENTENCES = 40_000
LEAST_KEPT = 0.05


def align_pages(work: Work, reads: Sequence[list[Read]], sides: list[Profile], matches: Matches) -> list[str]:
    """Files of CHOSEN, with the small side first."""
    pages = [[read.pages for read in side if read.pages] for side in reads]
    bundles = work.map("pair pages", _pair_pages, [pages], sides, matches)[0] if all(pages) else []
    return work.map("align pages", _align, bundles, sides)


def _pair_pages(paths: list[list[str]], sides: list[Profile], matches: Matches, out: str) -> list[str]:
    pages = [files.read_table(side).sort_by("id") for side in paths]
    pairs = linked_pages(*(side["links"].to_pylist() for side in pages))
    *matched, _ = read_arrays(matches.arrays).values()
    holders = []
    for table, profile, rows in zip(pages, sides, matched, strict=True):
        names = pc.replace_substring_regex(profile.side.table(rows[: matches.confident])["id"], r":\d+$", "")
        holders.append(pc.index_in(names, table["id"].combine_chunks()).to_pylist())
    pairs |= {pair for pair, shared in Counter(zip(*holders, strict=True)).items() if shared >= FEWEST_SHARED}

    places = np.array(sorted(pairs), np.int64).reshape(-1, 2).T
    sizes = [
        pc.list_value_length(side["keys"]).to_numpy()[at].astype(np.int64)
        for side, at in zip(pages, places, strict=True)
    ]
    fitting = sizes[0] * sizes[1] <= MOST_CELLS  # longer pages are still mined sentence by sentence
    bundles = np.cumsum((sizes[0] + sizes[1]) * fitting) // BUNDLE_SENTENCES
    prefixes = []
    for bundle in np.unique(bundles[fitting]):
        prefixes.append(f"{out}-{bundle}")
        for number, side in enumerate(pages):
            files.write_table(
                f"{prefixes[-1]}-{number}.parquet", side.take(places[number][fitting & (bundles == bundle)])
            )
    return prefixes


def _align(prefix: str, sides: list[Profile], out: str) -> str:
    rarities, found = np.stack([side.rarities() for side in sides]), []
    versions = [_read_pages(f"{prefix}-{number}.parquet", side, sides[1 - number]) for number, side in enumerate(sides)]
    for left, right in zip(*versions, strict=True):
        for step in align(left.text(), right.text(), rarities) if left.texts and right.texts else ():
            if step.left and step.right and step.probability >= LEAST_KEPT:
                first, second = left.part(step.left), right.part(step.right)
                if not (
                    first.strange.any() or second.strange.any() or is_copy(*map(" ".join, (first.texts, second.texts)))
                ):
                    found.append(first.columns(ENDS[0]) | second.columns(ENDS[1]) | {"score": step.probability})
    return files.write_table(f"{out}.parquet", pa.Table.from_pylist(found, CHOSEN))


class _Page(NamedTuple):
    """A page's sentences that are text, or a run of them."""

    id: str
    url: str | None
    numbers: np.ndarray
    rows: np.ndarray
    texts: list[str]
    vectors: np.ndarray
    strange: np.ndarray

    def text(self) -> Text:
        return Text(self.texts, self.vectors)

    def part(self, span: range) -> "_Page":
        return _Page(self.id, self.url, *(column[span.start : span.stop] for column in self[2:]))  # type: ignore[arg-type]

    def columns(self, end: str) -> dict[str, Any]:
        numbers = "-".join(map(str, sorted({self.numbers[0], self.numbers[-1]})))
        return {f"{end}_rows": self.rows, f"{end}_id": f"{self.id}:{numbers}", f"{end}_url": self.url}


def _read_pages(path: str, own: Profile, other: Profile) -> Iterator[_Page]:
    table = files.read_table([path], ["id", "url", "keys"])
    rows = own.side.rows_of(pc.list_flatten(table["keys"]).to_numpy())
    texts, vectors = own.read(rows[rows >= 0])
    strange = are_strangers(texts, own.side.label, own.shares, other.side.label)
    start = first = 0
    for name, url, keys in zip(*table.to_pydict().values(), strict=True):
        page_rows = rows[start : start + len(keys)]
        present = np.flatnonzero(page_rows >= 0)
        span = slice(first, first + len(present))
        start, first = start + len(keys), span.stop
        yield _Page(name, url, present + 1, page_rows[present], texts[span], vectors[span], strange[span])
