"""The aggregated labels as rows, each with its disagreement and the item's own columns."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise, repeat
from typing import Any, NamedTuple

import numpy as np

from longtail.annotation.aggregation import Estimates, dawid_skene, majority
from longtail.annotation.ballots import Ballots
from longtail.annotation.columns import distinct
from longtail.annotation.forms import LABEL
from longtail.annotation.spans import majority_spans
from longtail.annotation.votes import Votes, is_model
from longtail.spans import Span
from longtail.storage.userfiles import Row

COLUMNS = ("item", "label", "confidence")
OURS = {*COLUMNS, "question", "start", "end", "span", "votes", "model_votes", "disagreement", "tally", "flag"}
FLAGS = ("one_vote", "tie", "model_only", "failed_only", "control")


class Verdict(NamedTuple):
    label: str
    tie: bool
    by_people: bool  # a person gave this label


def decide(votes: Votes, method: str) -> dict[str, dict[str, Verdict]]:
    """Each question's verdict on each item."""
    verdicts: dict[str, dict[str, Verdict]] = {question: {} for question in votes.choices}
    for question, ballots, estimates, labels in _counts(votes, method):
        people = ballots.by_item(_agreeing(ballots, estimates) & ~ballots.worker.where(is_model))
        found = map(Verdict, labels, estimates.tie.tolist(), (people > 0).tolist())
        verdicts[question].update(zip(ballots.item.names, found, strict=True))
    return verdicts


def label_rows(votes: Votes, method: str, failed: set[str]) -> list[Row]:
    """A row for each item and question, and for each span."""
    several = bool(votes.spans) or list(votes.choices) != [LABEL]
    rows = [*_choice_rows(votes, method, failed, several), *_span_rows(votes, failed)]
    if several:
        places = {item: place for place, item in enumerate(dict.fromkeys(row["item"] for row in rows))}
        rows.sort(key=lambda row: places[row["item"]])
    for row in rows:
        if own := votes.columns.get(row["item"]):
            row |= {f"task_{name}" if name.lower() in OURS else name: value for name, value in own.items()}
    return rows


def _counts(votes: Votes, method: str) -> Iterator[tuple[str, Ballots, Estimates, list[str]]]:
    """For each question and project. A control keeps its known answer, even if nobody gave it."""
    for question, all_ballots in votes.choices.items():
        known = votes.known_choices.get(question, {})
        for _, ballots in votes.by_project(all_ballots):
            items, names = ballots.item.names, ballots.label.names
            places = {label: place for place, label in enumerate(names)}
            controls = [at for at, item in enumerate(items) if item in known] if known else []
            truth = np.full(len(items), -1)
            truth[controls] = [places.get(known[items[at]], -1) for at in controls]
            estimates = majority(ballots) if method == "majority" else dawid_skene(ballots, truth)
            labels = [known.get(item, names[at]) for item, at in zip(items, estimates.label.tolist(), strict=True)]
            estimates.label[controls] = truth[controls]
            estimates.confidence[controls], estimates.tie[controls] = 1, False
            yield question, ballots, estimates, labels


def _agreeing(ballots: Ballots, estimates: Estimates) -> np.ndarray:
    return ballots.label.places == estimates.label[ballots.item.places]


def _choice_rows(votes: Votes, method: str, failed: set[str], several: bool) -> Iterator[Row]:
    for question, ballots, estimates, labels in _counts(votes, method):
        sizes, models = ballots.item.counts(), ballots.by_item(ballots.worker.where(is_model)).astype(int)
        only_failed = ballots.by_item(ballots.worker.where(failed.__contains__)) == sizes
        controls = map(votes.known_choices.get(question, {}).__contains__, ballots.item.names)
        states = (sizes == 1, estimates.tie, models == sizes, only_failed)
        columns: dict[str, Any] = {
            "item": ballots.item.names,
            "label": labels,
            "confidence": estimates.confidence.round(4).tolist(),
            **({"question": repeat(question)} if several else {}),
            "disagreement": (1 - ballots.by_item(_agreeing(ballots, estimates)) / sizes).round(4).tolist(),
            "tally": _tallies(ballots),
            "votes": sizes.tolist(),
            "model_votes": models.tolist(),
            "flag": map(_flag, *(state.tolist() for state in states), controls),
        }
        yield from (dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=False))


def _span_rows(votes: Votes, failed: set[str]) -> Iterator[Row]:
    """An item in which no span has a majority gets one row with no label."""
    for question, answers in votes.spans.items():
        known = votes.known_spans.get(question, {})
        for item, given in answers.items():
            shares = majority_spans([known[item]] if item in known else list(given.values()))
            blank, models = sum(not spans for spans in given.values()) / len(given), sum(map(is_model, given))
            for (start, end, label), share in (shares or {Span(0, 0, ""): blank}).items():
                states = len(given) == 1, share == 0.5, models == len(given), failed.issuperset(given), item in known
                yield {
                    "item": item,
                    "label": label,
                    "confidence": round(share, 4),
                    "question": question,
                    "start": start,
                    "end": end,
                    "span": votes.text(question, item)[start:end],
                    "disagreement": round(1 - share, 4),
                    "votes": len(given),
                    "model_votes": models,
                    "flag": _flag(*states),
                }


def _tallies(ballots: Ballots) -> list[str]:
    """Such as `2 for yes; 1 for no`."""
    item, label, votes = ballots.tally()
    names, order = ballots.label.names, np.argsort(item * (votes.max() + 1) - votes, kind="stable")
    kinds, kind = distinct((votes * len(names) + label)[order])
    parts = np.array([f"{one // len(names)} for {names[one % len(names)]}" for one in kinds.tolist()], object)[kind]
    listed = parts.tolist()
    return ["; ".join(listed[start:end]) for start, end in pairwise([0, *np.bincount(item).cumsum().tolist()])]


@cache
def _flag(*states: bool) -> str:
    return " ".join(name for name, holds in zip(FLAGS, states, strict=True) if holds)
