"""Cleans language spans into labelled lines, as CommonLID did, and marks those that a person should look at."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import pyarrow as pa
import xxhash

from longtail.annotation.forms import LANGUAGE
from longtail.annotation.spans import line_ranges, stretches
from longtail.annotation.votes import Votes, is_model
from longtail.filters.language import load_identifier
from longtail.filters.language.codes import UNKNOWN
from longtail.settings.language import ModelSettings
from longtail.spans import Span
from longtail.spelling import tidy

SHORTEST = 11  # characters
AUDITED = 10  # lines of each language
ENGLISH, SURELY = "eng_Latn", 0.9
ENGLISH_WORDS = 6  # on shorter lines the model errs, and a test set must not lose its errors
# Models take these for English, so only their speakers can tell.
NEAR_ENGLISH = {"bis", "bzj", "eng", "gul", "hwc", "jam", "kri", "lir", "pcm", "pis", "rop", "sco", "srn", "tpi", "wes"}


@dataclass(frozen=True)
class Line:
    item: str
    text: str
    label: str  # several are joined by commas
    agreeing: int
    others: str  # the labels that lost
    by_people: bool
    doubt: str = ""  # why a person should look
    held: bool = False  # left out until a person has looked

    @property
    def id(self) -> str:
        return "l" + xxhash.xxh3_64_hexdigest(tidy(self.text).casefold().encode(errors="replace"))


def clean_lines(votes: Votes, items: Sequence[str]) -> list[Line]:
    """Each distinct line of more than ten characters, with a language that most of those who marked it gave."""
    copies: dict[str, list[Line]] = defaultdict(list)
    for item in items:
        for line in _cut(item, votes.text(LANGUAGE, item), votes.spans[LANGUAGE].get(item, {})):
            if len(line.text) >= SHORTEST and line.label != UNKNOWN:
                copies[line.id].append(line)
    return _with_audit(_without_stray_english([_merge(copies[name]) for name in sorted(copies)]))


def _cut(item: str, text: str, given: dict[str, list[Span]]) -> Iterator[Line]:
    for run in _runs(text, list(given.values())):
        for start, end in line_ranges(text[run.start : run.end]):
            start, end = run.start + start, run.start + end
            said = {worker: _main_opinion(spans, start, end) for worker, spans in given.items()}
            agreeing = [worker for worker in said if said[worker] == run.label]
            others = " ".join(sorted(set(said.values()) - {run.label, ""}))
            doubt = "no majority" if run.tie else "outvoted" if others else "several labels" if "," in run.label else ""
            by_people = not all(map(is_model, agreeing))
            yield Line(item, text[start:end].strip(), run.label, len(agreeing), others, by_people, doubt, run.tie)


class _Run(NamedTuple):
    start: int
    end: int
    label: str
    tie: bool


def _runs(text: str, annotators: list[list[Span]]) -> list[_Run]:
    """Annotators mark only languages that they know, so an unmarked character is no vote against anything."""
    runs: list[_Run] = []
    for start, end, marks in stretches(annotators):
        if counts := Counter(sorted(filter(None, map(_opinion, marks)))):
            label, count = counts.most_common(1)[0]
            run = _Run(start, end, label, 2 * count <= counts.total())
            is_like_last = runs and (runs[-1].label, runs[-1].tie) == (run.label, run.tie)
            if is_like_last and not any(map(str.isalpha, text[runs[-1].end : start])):
                run = run._replace(start=runs.pop().start)
            runs.append(run)
    return runs


def _main_opinion(spans: list[Span], start: int, end: int) -> str:
    """What one annotator gave to most of a line."""
    sizes: Counter[str] = Counter()
    for first, last, (labels, is_in_line) in stretches([spans, [Span(start, end, "line")]]):
        if is_in_line:
            sizes[_opinion(labels)] += last - first
    return max(sizes, key=sizes.__getitem__, default="")


def _opinion(labels: frozenset[str]) -> str:
    return ",".join(sorted(labels - {UNKNOWN} or labels))


def _merge(copies: list[Line]) -> Line:
    best = min(copies, key=lambda line: (line.held, not line.by_people, -line.agreeing, line.item))
    if others := " ".join(sorted({line.label for line in copies} - {best.label})):
        return replace(best, others=others, doubt="copies differ", held=True)
    return best


def _without_stray_english(lines: list[Line]) -> list[Line]:
    """An English menu or notice is often swept up when a whole page is marked at once."""
    found = load_identifier(ModelSettings()).identify_lines(pa.array([line.text for line in lines], pa.string()))
    checked = []
    for line, guess in zip(lines, found.to_pylist(), strict=True):
        english = guess["languages"] == [ENGLISH] and guess["probability"] >= SURELY
        stray = english and not line.held and NEAR_ENGLISH.isdisjoint(label[:3] for label in line.label.split(","))
        held = len(line.text.split()) >= ENGLISH_WORDS
        checked.append(replace(line, doubt="looks English", held=held) if stray else line)
    return checked


def _with_audit(lines: list[Line]) -> list[Line]:
    """The lines come in the order of their hashes, so the first of each language are a random sample."""
    seen: Counter[str] = Counter()
    audited = []
    for line in lines:
        seen[line.label] += not line.doubt
        audited.append(replace(line, doubt="audit") if not line.doubt and seen[line.label] <= AUDITED else line)
    return audited
