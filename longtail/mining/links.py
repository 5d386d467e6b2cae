"""Which pages may be translations of each other, going by hreflang and by their addresses."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import xxhash

MOST_PAGES_A_LINK = 4  # many pages name the home page as their translation

_SCHEME_AND_FRAGMENT = re.compile(r"^[a-z]+://(www\.)?|/?(#.*)?$")
_MARKERS = ("lang", "language", "locale", "hl", "index", "html", "htm", "php")


class Links:
    """Gives each page some keys. Pages that share one are candidates, and their sentences decide."""

    def __init__(self, language_names: Iterable[str]) -> None:
        names = "|".join(sorted(map(re.escape, {*language_names, *_MARKERS}), key=lambda name: (-len(name), name)))
        self._language = re.compile(rf"(?<![^\W_])(?:{names})(?:[-_][a-z]{{2}}(?![^\W_]))?(?![^\W_])")

    def of(self, url: str | None, alternates: Iterable[str]) -> list[int]:
        addresses = [
            _SCHEME_AND_FRAGMENT.sub("", unquote(address).lower()) for address in (url, *alternates) if address
        ]
        if url:
            addresses.append(" ".join(re.findall(r"[^\W_]+", self._language.sub("", addresses[0]))))
        return sorted(set(map(hash_text, addresses)))


def hash_text(text: str) -> int:
    return xxhash.xxh3_64_intdigest(text.encode(errors="replace")) >> 1


def linked_pages(left: pa.Table, right: pa.Table) -> list[np.ndarray]:
    """Of two tables with a row for each `page` and each of its `links`, the pages that share one."""
    sides = []
    for table in (left, right):
        _, owners, counts = np.unique(table["links"].to_numpy(), return_inverse=True, return_counts=True)
        sides.append(table.filter(counts[owners] <= MOST_PAGES_A_LINK).sort_by("links"))
    first, second = (side["links"].to_numpy() for side in sides)
    starts, ends = np.searchsorted(second, first), np.searchsorted(second, first, "right")
    places, offsets = np.nonzero(np.arange(MOST_PAGES_A_LINK) < (ends - starts)[:, None])
    return [sides[0]["page"].to_numpy()[places], sides[1]["page"].to_numpy()[starts[places] + offsets]]
