"""Votes on spans, counted character by character, so that it doesn't matter where each annotator cut."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from longtail.spans import Span


class Stretch(NamedTuple):
    """Characters on which no annotator's labels change."""

    start: int
    end: int
    labels: list[frozenset[str]]  # for each annotator


@dataclass
class _Run:
    start: int
    end: int
    marks: int = 0  # characters times the annotators who marked them


def stretches(annotators: Sequence[Sequence[Span]]) -> Iterator[Stretch]:
    steps = defaultdict(list)
    covering = [Counter[str]() for _ in annotators]
    for own, spans in zip(covering, annotators, strict=True):
        for start, end, label in spans:
            steps[start].append((own, label, 1))
            steps[end].append((own, label, -1))
    for start, end in pairwise(sorted(steps)):
        for own, label, step in steps[start]:
            own[label] += step
        yield Stretch(start, end, [frozenset(label for label, spans in own.items() if spans) for own in covering])


def majority_spans(annotators: Sequence[Sequence[Span]]) -> dict[Span, float]:
    """The spans that at least half of the annotators marked, and that share, averaged over their characters.

    Two spans that touch stay apart if most annotators began one where they meet.
    """
    runs: dict[str, list[_Run]] = defaultdict(list)
    begun = Counter(key for spans in annotators for key in {(span.start, span.label) for span in spans})
    for start, end, given in stretches(annotators):
        for label in frozenset().union(*given):
            count = sum(label in labels for labels in given)
            if 2 * count >= len(annotators):
                if not runs[label] or runs[label][-1].end < start or 2 * begun[start, label] > len(annotators):
                    runs[label].append(_Run(start, start))
                run = runs[label][-1]
                run.end, run.marks = end, run.marks + count * (end - start)
    shares = {
        Span(run.start, run.end, label): run.marks / ((run.end - run.start) * len(annotators))
        for label in runs
        for run in runs[label]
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
