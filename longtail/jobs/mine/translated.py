"""Aligns the sentences of pages that may be translations of each other."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from longtail.engines import Work
from longtail.jobs.mine.choice import CHOSEN
from longtail.jobs.mine.contest import ENDS
from longtail.jobs.mine.joins import answers, look_up
from longtail.jobs.mine.matches import Matches
from longtail.jobs.mine.profiles import Profile
from longtail.jobs.mine.sides import Read
from longtail.jobs.mine.versions import pair_pages
from longtail.mining.alignment import Text, align
from longtail.mining.evidence import is_copy
from longtail.mining.links import hash_text
from longtail.mining.strangers import are_strangers
from longtail.storage import files

LEAST_KEPT = 0.05
ALIGNED_LEAD = 0.3  # half of a split sentence also looks like a sure match, but only the alignment has it whole


def align_pages(work: Work, reads: Sequence[list[Read]], sides: list[Profile], matches: Matches) -> list[str]:
    """Files of CHOSEN, with the small side first."""
    pages = [[read.pages for read in side if read.pages] for side in reads]
    bundles = pair_pages(work, pages, [own.side for own in sides], matches) if all(pages) else []
    indexes = [own.side.index("key", "row", "text", "vector") for own in sides]
    fetched = [
        look_up(work, "fetch pages", [[bundle[number]] for bundle in bundles], "keys", index)
        for number, index in enumerate(indexes)
    ]
    return work.map("align pages", _align, list(zip(bundles, *fetched, strict=True)), sides)


def _align(item: tuple[list[str], list[str], list[str]], sides: list[Profile], out: str) -> str:
    rarities, found = np.stack([side.rarities() for side in sides]), []
    versions = [_read_pages(item[0][n], item[1 + n], sides[n], sides[1 - n]) for n in range(2)]
    for left, right in zip(*versions, strict=True):
        for step in align(left.text(), right.text(), rarities) if left.texts and right.texts else ():
            if step.left and step.right and step.probability >= LEAST_KEPT:
                first, second = left.part(step.left), right.part(step.right)
                if first.is_fit() and second.is_fit() and not is_copy(" ".join(first.texts), " ".join(second.texts)):
                    pair = first.columns(ENDS[0]) | second.columns(ENDS[1]) | {"score": step.probability}
                    name = hash_text(f"{pair['small_id']} {pair['big_id']}")
                    found.append(pair | {"name": name, "rank": step.probability + ALIGNED_LEAD})
    # A site's menu is aligned on every page, and only its best claim can win.
    found.sort(key=lambda pair: (pair["rank"], -pair["name"]))
    best = {(tuple(pair["small_rows"]), tuple(pair["big_rows"])): pair for pair in found}
    return files.write_table(f"{out}.parquet", pa.Table.from_pylist(list(best.values()), CHOSEN))


class _Page(NamedTuple):
    """A page's sentences that are text, or a run of them."""

    id: str
    url: str | None
    numbers: np.ndarray
    lines: np.ndarray
    rows: np.ndarray
    texts: list[str]
    vectors: np.ndarray
    strange: np.ndarray

    def text(self) -> Text:
        return Text(self.texts, self.vectors)

    def part(self, span: range) -> "_Page":
        return _Page(self.id, self.url, *(column[span.start : span.stop] for column in self[2:]))  # type: ignore[arg-type]

    def is_fit(self) -> bool:
        """What is joined across a line's end is nearly always a heading or a command, glued to a sentence."""
        return self.lines[0] == self.lines[-1] and not self.strange.any()

    def columns(self, end: str) -> dict[str, Any]:
        numbers = "-".join(map(str, sorted({self.numbers[0], self.numbers[-1]})))
        return {f"{end}_rows": self.rows, f"{end}_id": f"{self.id}:{numbers}", f"{end}_url": self.url}


def _read_pages(path: str, fetched: list[str], own: Profile, other: Profile) -> Iterator[_Page]:
    table = files.read_table([path])
    sentences = answers(fetched, pc.list_flatten(table["keys"]).to_numpy())
    rows = sentences["row"].fill_null(-1).to_numpy()
    texts, vectors = own.unpack(sentences.filter(rows >= 0))
    strange = are_strangers(texts, own.side.label, own.shares, other.side.label)
    start = first = 0
    for name, url, keys, lines in zip(*table.to_pydict().values(), strict=True):
        page_rows = rows[start : start + len(keys)]
        present = np.flatnonzero(page_rows >= 0)
        span = slice(first, first + len(present))
        start, first = start + len(keys), span.stop
        places = present + 1, np.array(lines)[present], page_rows[present]
        yield _Page(name, url, *places, texts[span], vectors[span], strange[span])
