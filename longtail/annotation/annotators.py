"""Scores annotators by controls, speed and agreement, and sets aside the votes of those who failed."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import isfinite, nan
from statistics import fmean, median
from typing import Any

import numpy as np

from longtail.annotation.agreement import cohen_kappas
from longtail.annotation.ballots import Ballots
from longtail.annotation.columns import Column, distinct
from longtail.annotation.spans import similarity
from longtail.annotation.votes import Answers, Votes, is_model
from longtail.spans import Span

FEWEST_CONTROLS = 5  # nobody passes or fails on fewer
HASTY = 0.25  # of the median annotator's time

Scores = dict[str, dict[str, float]]  # by worker and item, from 0 to 1
Response = tuple[str | tuple[Span, ...] | None, ...]  # one annotator's label or spans for each question on an item

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Annotator:
    worker: str
    items: int
    controls: int  # the exam's included
    accuracy: float | None
    exam: float | None
    seconds: float | None  # the median for an item
    agreement: float | None  # with the others on the same items
    kappa: float | None  # Cohen's, averaged over partners by the items shared
    flag: str


def score_annotators(votes: Votes, pass_mark: float) -> list[Annotator]:
    responses, controls = _responses(_questions(votes)), _control_scores(votes)
    agreement, kappas, failed = dict(_agreements(responses)), _mean_kappas(votes), _failed(controls, votes, pass_mark)
    items = dict(zip(responses.worker.names, responses.worker.counts().tolist(), strict=True))
    seconds = _median_seconds(votes)
    usual = median(seconds.values()) if seconds else 0
    annotators = []
    for worker in sorted(items):
        right = controls[worker]
        flags = {
            "model": is_model(worker),
            "failed": worker in failed,
            "hasty": seconds.get(worker, usual) < HASTY * usual,
        }
        annotators.append(
            Annotator(
                worker,
                items=items[worker],
                controls=len(right),
                accuracy=_mean(right.values()),
                exam=_mean([score for item, score in right.items() if item in votes.exam]),
                seconds=seconds.get(worker),
                agreement=agreement[worker],
                kappa=kappas.get(worker),
                flag=" ".join(name for name, holds in flags.items() if holds),
            )
        )
    return annotators


def set_aside(votes: Votes, pass_mark: float, wholly: bool = False) -> set[str]:
    """Leave out those who failed, and return them. Unless `wholly`, they stay on items that have no other vote."""
    if failed := _failed(_control_scores(votes), votes, pass_mark):
        log.warning("Note: left out for failing the controls (see --pass-mark): %s.", ", ".join(sorted(failed)))
        for question, ballots in list(votes.choices.items()):
            passed = ~ballots.worker.where(failed.__contains__)
            kept = passed if wholly else passed | (ballots.by_item(passed) == 0)[ballots.item.places]
            votes.choices[question] = ballots.take(kept)
            if not kept.any():
                del votes.choices[question]
        for answers in votes.spans.values():
            for item, given in list(answers.items()):
                if others := {worker: answer for worker, answer in given.items() if worker not in failed}:
                    answers[item] = others
                elif wholly:
                    del answers[item]
    return failed


def _failed(controls: Scores, votes: Votes, pass_mark: float) -> set[str]:
    """Those under the mark in the exam, or over all their controls."""
    return {
        worker
        for worker, right in controls.items()
        for scores in (list(right.values()), [score for item, score in right.items() if item in votes.exam])
        if len(scores) >= FEWEST_CONTROLS and fmean(scores) < pass_mark - 1e-9
    }


def _control_scores(votes: Votes) -> Scores:
    scores: Scores = defaultdict(dict)
    choices = [votes.known_choices.get(question, {}) for question in votes.choices]
    spans = [{item: tuple(own) for item, own in votes.known_spans.get(name, {}).items()} for name in votes.spans]
    answers: list[dict[str, Any]] = [*choices, *spans]
    if known := {item: tuple(right.get(item) for right in answers) for item in set[str]().union(*answers)}:
        responses = _responses([ballots.take(ballots.item.where(known.__contains__)) for ballots in _questions(votes)])
        for item, worker, response in zip(*(column.values() for column in responses), strict=True):
            if (item, worker) not in votes.authors and isfinite(likeness := _likeness(response, known[item])):
                scores[worker][item] = likeness
    return scores


def _agreements(responses: Ballots) -> Iterator[tuple[str, float | None]]:
    """Each worker's likeness to the others on an item, averaged over their items."""
    names, response = responses.label.names, responses.label.places
    for worker, own, other in responses.coincidences():
        pairs, pair = distinct(response[own] * len(names) + response[other])
        alike = np.array([_likeness(names[one // len(names)], names[one % len(names)]) for one in pairs.tolist()])[pair]
        compared = np.isfinite(alike)
        _, item = distinct(responses.item.places[own[compared]])
        yield worker, _mean((np.bincount(item, alike[compared]) / np.bincount(item)).tolist())


def _questions(votes: Votes) -> list[Ballots]:
    def frozen(answers: Answers[list[Span]]) -> Answers[tuple[Span, ...]]:
        return {item: {worker: tuple(own) for worker, own in given.items()} for item, given in answers.items()}

    return [*votes.choices.values(), *(Ballots.of(frozen(answers)) for answers in votes.spans.values())]


def _responses(questions: Sequence[Ballots]) -> Ballots:
    """A vote for each item and worker, whose label is their `Response`."""
    item, worker = (Column.joined([ballots[side] for ballots in questions]) for side in (0, 1))
    _, first, row = np.unique(item.places * len(worker.names) + worker.places, return_index=True, return_inverse=True)
    answers, start = [], 0
    for ballots in questions:
        places = np.full(len(first), -1)
        places[row[start : start + ballots.size]] = ballots.label.places
        start += ballots.size
        answers.append(Column([*ballots.label.names, None], places).values())
    responses = Column.of(zip(*answers, strict=True))
    return Ballots(Column(item.names, item.places[first]), Column(worker.names, worker.places[first]), responses)


@lru_cache(1 << 16)
def _likeness(ours: Response, theirs: Response) -> float:
    """Where there are spans, they alone count. Classes that neither ticked don't, or ticking nothing would pass."""
    pairs: list[Any] = [pair for pair in zip(ours, theirs, strict=True) if None not in pair]
    marked = [similarity(first, second) for first, second in pairs if isinstance(first, tuple)]
    scores = marked or [first == second for first, second in pairs if not first == second == "0"]
    if not scores:
        return 1.0 if pairs else nan
    return sum(scores) / len(scores)


def _median_seconds(votes: Votes) -> dict[str, float]:
    if not votes.seconds:
        return {}
    timed = Ballots.merged([part._replace(label=part.label.renamed(_seconds)) for part in votes.seconds])
    timed = timed.take(timed.label.where(isfinite))
    seconds = np.array(timed.label.values())
    return {worker: float(np.median(seconds[rows])) for worker, rows in timed.worker.groups()}


def _seconds(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return nan


def _mean_kappas(votes: Votes) -> dict[str, float]:
    found = defaultdict(list)
    for ballots in votes.choices.values():
        for worker, kappa in cohen_kappas(ballots).items():
            found[worker].append(kappa)
    return {worker: fmean(*zip(*kappas, strict=True)) for worker, kappas in found.items()}


def _mean(values: Collection[float]) -> float | None:
    return fmean(values) if values else None
