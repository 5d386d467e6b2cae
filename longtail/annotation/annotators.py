"""Scores annotators by controls, speed and agreement, and sets aside the votes of those who failed."""

import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean, median
from typing import Any

from longtail.annotation.agreement import cohen_kappas
from longtail.annotation.spans import similarity
from longtail.annotation.votes import Answers, Votes, is_model

FEWEST_CONTROLS = 5  # nobody passes or fails on fewer
HASTY = 0.25  # of the median annotator's time

Scores = dict[str, dict[str, float]]  # by worker and item, from 0 to 1
Sheet = dict[str, Any]  # one annotator's label or spans for each question on an item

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
    controls, agreement, kappas = _control_scores(votes), _agreement_scores(votes), _mean_kappas(votes)
    failed = failed_workers(votes, pass_mark)
    items = Counter(worker for sheets in _sheets(votes.choices, votes.spans).values() for worker in sheets)
    seconds = {worker: median(times.values()) for worker, times in votes.seconds.items() if times}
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
                agreement=_mean(agreement[worker].values()),
                kappa=kappas.get(worker),
                flag=" ".join(name for name, holds in flags.items() if holds),
            )
        )
    return annotators


def failed_workers(votes: Votes, pass_mark: float) -> set[str]:
    """Those under the mark in the exam, or over all their controls."""
    return {
        worker
        for worker, right in _control_scores(votes).items()
        for scores in (list(right.values()), [score for item, score in right.items() if item in votes.exam])
        if len(scores) >= FEWEST_CONTROLS and fmean(scores) < pass_mark - 1e-9
    }


def set_aside(votes: Votes, failed: set[str], wholly: bool = False) -> None:
    """Unless `wholly`, their votes stay on items that would otherwise have none."""
    if failed:
        log.warning("Note: left out for failing the controls (see --pass-mark): %s.", ", ".join(sorted(failed)))
        questions: list[Answers[Any]] = [*votes.choices.values(), *votes.spans.values()]
        for answers in questions:
            for item, given in list(answers.items()):
                if others := {worker: answer for worker, answer in given.items() if worker not in failed}:
                    answers[item] = others
                elif wholly:
                    del answers[item]


def _control_scores(votes: Votes) -> Scores:
    scores: Scores = defaultdict(dict)
    known = _sheets(
        {
            question: {item: {"": label} for item, label in items.items()}
            for question, items in votes.known_choices.items()
        },
        {
            question: {item: {"": spans} for item, spans in items.items()}
            for question, items in votes.known_spans.items()
        },
    )
    given = _sheets(votes.choices, votes.spans) if known else {}
    for item in known.keys() & given.keys():
        for worker, sheet in given[item].items():
            if (item, worker) not in votes.authors and (likeness := _likeness(sheet, known[item][""])) is not None:
                scores[worker][item] = likeness
    return scores


def _agreement_scores(votes: Votes) -> Scores:
    scores: Scores = defaultdict(dict)
    for item, sheets in _sheets(votes.choices, votes.spans).items():
        found = defaultdict(list)
        for pair in combinations(sheets, 2):
            if (likeness := _likeness(sheets[pair[0]], sheets[pair[1]])) is not None:
                for worker in pair:
                    found[worker].append(likeness)
        for worker, likenesses in found.items():
            scores[worker][item] = fmean(likenesses)
    return scores


def _sheets(*parts: Mapping[str, Answers[Any]]) -> Answers[Sheet]:
    sheets: Answers[Sheet] = defaultdict(lambda: defaultdict(dict))
    for question, answers in (pair for part in parts for pair in part.items()):
        for item, given in answers.items():
            for worker, answer in given.items():
                sheets[item][worker][question] = answer
    return sheets


def _likeness(ours: Sheet, theirs: Sheet) -> float | None:
    """Where there are spans, they alone count. Classes that neither ticked don't, or ticking nothing would pass."""
    pairs = [(answer, theirs[question]) for question, answer in ours.items() if question in theirs]
    marked = [similarity(first, second) for first, second in pairs if isinstance(first, list)]
    scores = marked or [first == second for first, second in pairs if not first == second == "0"]
    return sum(scores) / len(scores) if scores else 1.0 if pairs else None


def _mean_kappas(votes: Votes) -> dict[str, float]:
    found = defaultdict(list)
    for answers in votes.choices.values():
        for pair, kappa in cohen_kappas(answers).items():
            for worker in pair:
                found[worker].append(kappa)
    return {worker: fmean(*zip(*kappas, strict=True)) for worker, kappas in found.items()}


def _mean(values: Collection[float]) -> float | None:
    return fmean(values) if values else None
