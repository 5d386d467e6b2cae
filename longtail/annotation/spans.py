"""Votes on spans, counted character by character, so that it doesn't matter where each annotator cut."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from longtail.annotation.votes import Span


class Stretch(NamedTuple):
    """Characters on which no annotator's labels change."""

    start: int
    end: int
    labels: list[frozenset[str]]  # for each annotator


def stretches(annotators: Sequence[Sequence[Span]]) -> Iterator[Stretch]:
    cuts = sorted({cut for spans in annotators for span in spans for cut in (span.start, span.end)})
    for start, end in pairwise(cuts):
        labels = [frozenset(span.label for span in spans if span.start <= start < span.end) for spans in annotators]
        yield Stretch(start, end, labels)


def majority_spans(annotators: Sequence[Sequence[Span]]) -> dict[Span, float]:
    """The spans that at least half of the annotators marked, and that share, averaged over their characters."""
    runs: dict[str, list[list[int]]] = defaultdict(list)
    for start, end, given in stretches(annotators):
        for label in frozenset().union(*given):
            count = sum(label in labels for labels in given)
            if 2 * count >= len(annotators):
                begun = sum(any(span.start == start and span.label == label for span in spans) for spans in annotators)
                if not runs[label] or runs[label][-1][1] < start or 2 * begun > len(annotators):
                    runs[label].append([start, start, 0])
                runs[label][-1][1] = end
                runs[label][-1][2] += count * (end - start)
    shares = {
        Span(start, end, label): marks / ((end - start) * len(annotators))
        for label in runs
        for start, end, marks in runs[label]
    }
    return dict(sorted(shares.items()))


def similarity(ours: Sequence[Span], theirs: Sequence[Span]) -> float:
    """Of the characters that either marked, the share to which both gave a label in common."""
    marked = [(end - start, bool(a & b)) for start, end, (a, b) in stretches([ours, theirs]) if a or b]
    return sum(size for size, same in marked if same) / sum(size for size, _ in marked) if marked else 1.0


def line_ranges(text: str) -> list[tuple[int, int]]:
    return [line.span() for line in re.finditer("^.*$", text, re.MULTILINE)]


def trimmed(span: Span, text: str) -> Span:
    marked = text[span.start : span.end]
    start = span.start + len(marked) - len(marked.lstrip())
    return Span(start, start + len(marked.strip()), span.label)


def joined(spans: Sequence[Span], text: str) -> list[Span]:
    """One span for each run of a language, whether it was marked at once or line by line."""
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.label, span.start)):
        last = merged[-1] if merged else None
        if last and last.label == span.label and not any(map(str.isalpha, text[last.end : span.start])):
            merged[-1] = last._replace(end=max(last.end, span.end))
        else:
            merged.append(span)
    return sorted(merged)
