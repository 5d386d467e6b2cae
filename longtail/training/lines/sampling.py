"""Draws the passages that an LLM will label, and stores them."""

import heapq
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

import xxhash
from pydantic import TypeAdapter, ValidationError

from longtail.errors import UsageError
from longtail.filters.hosts import host_of
from longtail.filters.privacy import mask_text
from longtail.storage import files
from longtail.storage.sheets import write_jsonl
from longtail.storage.userfiles import read_rows

PASSAGE_LINES = 15
CONTEXT_LINES = 40  # on each side: as far as one layer of the network looks


@dataclass
class Passage:
    site: str
    before: list[str]
    lines: list[str]
    after: list[str]
    labels: list[str | None] = field(default_factory=list)  # one for each of `lines`; None where the LLM gave none


class _Drawn(NamedTuple):
    minus_hash: int  # so that a heap has the highest hash first
    lines: int
    site: str
    text: str


def draw(documents: Iterable[tuple[str | None, str]], lines: int, seed: int) -> list[Passage]:
    """One passage from each of the documents (URL and text) with the lowest hashes, whatever their order."""
    kept: list[_Drawn] = []  # a heap
    hashes, total = set(), 0
    for url, text in documents:
        rank = xxhash.xxh3_64_intdigest(text.encode(errors="replace"), seed)
        if text.strip() and rank not in hashes and (total < lines or rank < -kept[0].minus_hash):
            size = min(len(_lines_of(text)), PASSAGE_LINES)
            heapq.heappush(kept, _Drawn(-rank, size, host_of(url) or f"{rank:x}", text))
            hashes.add(rank)
            total += size
            while total - kept[0].lines >= lines:
                highest = heapq.heappop(kept)
                hashes.remove(-highest.minus_hash)
                total -= highest.lines
    return [_passage(one.site, one.text, Random(one.minus_hash)) for one in sorted(kept, reverse=True)]


def write_passages(path: str, passages: Sequence[Passage]) -> None:
    write_jsonl(path, map(vars, passages))


def read_passages(path: str, made_by: str) -> list[Passage]:
    if not files.exists(path):
        raise UsageError(f"There is no {path}: run `longtail quality {made_by}` first.")
    try:
        return TypeAdapter(list[Passage]).validate_python(read_rows(path, ["site", "before", "lines", "after"]))
    except ValidationError as error:
        reason = error.errors()[0]["msg"]
        raise UsageError(f"{path} is malformed ({reason}): run `longtail quality {made_by}` again.") from None


def _lines_of(text: str) -> list[str]:
    return [line.rstrip() for line in text.split("\n") if line.strip()]


def _passage(site: str, text: str, random: Random) -> Passage:
    lines = _lines_of(text)
    # Starts past either end are clipped, so that headers and footers come up as often as other lines.
    start = max(0, min(random.randint(1 - PASSAGE_LINES // 2, len(lines)), len(lines) - PASSAGE_LINES))
    stop = start + PASSAGE_LINES
    parts = (lines[max(0, start - CONTEXT_LINES) : start], lines[start:stop], lines[stop : stop + CONTEXT_LINES])
    before, own, after = ([mask_text(line) for line in part] for part in parts)
    return Passage(mask_text(site), before, own, after)
