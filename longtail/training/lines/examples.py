"""Documents with labelled lines, and their split by site."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import xxhash

from longtail.errors import UsageError
from longtail.settings.quality import CATEGORIES

CLEAN = CATEGORIES.index("clean")
JUNK = len(CATEGORIES)  # not clean, of any category
FEWEST_SITES = 3  # to train, calibrate and test on


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    label: int = CLEAN  # an index into CATEGORIES, or JUNK
    weight: float = 1.0  # at 0, the line is only context


@dataclass(frozen=True, slots=True)
class Example:
    site: str
    lines: Sequence[Line]


@dataclass(frozen=True)
class Columns:
    """Examples as flat arrays: document i is `texts[documents[i]:documents[i + 1]]`."""

    texts: pa.Array
    labels: np.ndarray
    weights: np.ndarray
    documents: np.ndarray


def to_columns(examples: Sequence[Example]) -> Columns:
    lines = [line for example in examples for line in example.lines]
    return Columns(
        pa.array([line.text for line in lines], pa.large_string()),
        np.array([line.label for line in lines], np.int64),
        np.array([line.weight for line in lines], np.float32),
        np.cumsum([0, *(len(example.lines) for example in examples)]),
    )


def split_by_site(examples: Sequence[Example]) -> tuple[list[Example], list[Example], list[Example]]:
    """About 70% to train on, 15% to calibrate on and 15% to test on. No site is in two parts."""
    sites = defaultdict(list)
    for example in examples:
        if any(line.weight for line in example.lines):
            sites[example.site.removeprefix("www.")].append(example)
    if len(sites) < FEWEST_SITES:
        raise UsageError(
            f"Training needs labelled lines from three sites or more, not {len(sites)}: sample more sites."
        )
    parts: tuple[list[Example], list[Example], list[Example]] = [], [], []
    for site in sorted(sites, key=lambda site: (-len(sites[site]), xxhash.xxh32_intdigest(site.encode()))):
        emptiest = np.argmin([len(part) / share for part, share in zip(parts, (70, 15, 15), strict=True)])
        parts[emptiest].extend(sites[site])
    return parts
