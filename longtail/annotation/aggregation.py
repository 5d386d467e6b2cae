"""From votes to one label an item: by majority, or by Dawid and Skene's model of each annotator's confusions."""

from typing import NamedTuple

import numpy as np

from longtail.annotation.ballots import Ballots
from longtail.annotation.columns import distinct
from longtail.annotation.prior import Prior
from longtail.errors import UsageError

MOST_ROUNDS = 100
SETTLED = 1e-4  # how far an average item's probabilities may still move
MOST_CELLS = 50_000_000


class Estimates(NamedTuple):
    """For each item. A tie goes to the label that sorts first."""

    label: np.ndarray  # its place
    confidence: np.ndarray
    tie: np.ndarray


def majority(ballots: Ballots) -> Estimates:
    """The confidence is the label's share of the votes."""
    item, label, votes = ballots.tally()
    return _estimates(item, label, votes / ballots.item.counts()[item])


def dawid_skene(ballots: Ballots, truth: np.ndarray) -> Estimates:
    """The likeliest of the labels that an item was given, and its probability.

    `truth` has the place of each item's known label, which anchors the model, or else -1.
    """
    item, label, _ = ballots.tally()
    return _estimates(item, label, _posterior(ballots, truth)[label, item])


def _estimates(item: np.ndarray, label: np.ndarray, score: np.ndarray) -> Estimates:
    best = np.maximum.reduceat(score, np.flatnonzero(np.diff(item, prepend=-1)))
    leaders = np.flatnonzero(score >= best[item] * (1 - 1e-6))
    tied = np.bincount(item[leaders])
    return Estimates(label[leaders[tied.cumsum() - tied]], best, tied > 1)


def _posterior(ballots: Ballots, truth: np.ndarray) -> np.ndarray:
    """Each label's probability for each item, by expectation maximisation."""
    item, worker, vote = (column.places for column in ballots)
    items, labels = len(ballots.item.names), len(ballots.label.names)
    # Only the cells of the confusion matrices that some vote falls in are ever needed.
    cells, cell = distinct(worker * labels + vote)
    if (items + len(cells)) * labels > MOST_CELLS:
        raise UsageError(f"{labels:,} labels on {items:,} items are too many for Dawid-Skene: use --method majority.")
    owner, said = np.divmod(cells, labels)
    anchors = np.flatnonzero(truth >= 0)
    beliefs = np.bincount(vote * items + item, minlength=labels * items).reshape(labels, items) / ballots.item.counts()
    by_vote = np.empty(ballots.size)  # `take` fills it in place, if told to clip
    prior = Prior.initial(labels)
    for _ in range(MOST_ROUNDS):
        beliefs[:, anchors] = np.arange(labels)[:, None] == truth[anchors]
        counts = np.zeros((labels, len(cells)))  # by true label
        for label, belief in enumerate(beliefs):
            np.add.at(counts[label], cell, belief.take(item, out=by_vote, mode="clip"))
        totals = np.array([np.bincount(owner, row) for row in counts])
        prior = prior.refitted(counts, totals, said)
        scores = np.repeat(np.log(beliefs.sum(axis=1, keepdims=True) + 1), items, axis=1)
        for label in range(labels):
            chance = (counts[label] + prior.of(label, said)) / (totals[label, owner] + prior.votes)
            np.add.at(scores[label], item, np.log(chance).take(cell, out=by_vote, mode="clip"))
        scores -= scores.max(axis=0)
        np.exp(np.maximum(scores, -500, out=scores), out=scores)
        scores /= scores.sum(axis=0)
        scores[:, anchors] = beliefs[:, anchors] + 1e-200
        beliefs -= scores  # in place, since these are the largest arrays
        change = np.abs(beliefs, out=beliefs).sum() / items
        beliefs = scores
        if change < SETTLED:
            break
    return beliefs
