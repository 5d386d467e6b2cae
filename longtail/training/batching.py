"""Batches without padding, which would make a text's result depend on its neighbours by rounding."""

from collections.abc import Iterator, Sequence
from itertools import groupby


def equal_length_batches(lengths: Sequence[int], most: int) -> Iterator[list[int]]:
    """The places of up to `most` rows that have the same length, shortest first."""
    for _, group in groupby(sorted(range(len(lengths)), key=lengths.__getitem__), key=lengths.__getitem__):
        places = list(group)
        yield from (places[start : start + most] for start in range(0, len(places), most))
