"""From votes to one label an item: by majority, or by Dawid and Skene's model of each annotator's confusions."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from longtail.annotation.votes import Answers, Coded
from longtail.errors import UsageError

# Each annotator starts as if, for each label, they had been right twice and wrong once. So someone with three
# votes is not taken for perfect, and with few votes the result stays near the majority's.
RIGHT, WRONG = 2.0, 1.0
MOST_ROUNDS = 100
SETTLED = 1e-4  # how far an average item's probabilities may still move
MOST_CELLS = 50_000_000


class Verdict(NamedTuple):
    label: str
    confidence: float
    tie: bool = False


def majority(answers: Answers[str]) -> dict[str, Verdict]:
    """The confidence is the label's share of the votes. A tie goes to the label that sorts first."""
    verdicts = {}
    for item, given in answers.items():
        counts = Counter(given.values())
        most = max(counts.values())
        leaders = sorted(label for label, count in counts.items() if count == most)
        verdicts[item] = Verdict(leaders[0], most / len(given), len(leaders) > 1)
    return verdicts


def dawid_skene(answers: Answers[str], known: dict[str, str]) -> dict[str, Verdict]:
    """The likeliest of the labels that an item was given, and its probability. `known` items anchor the model."""
    votes = Coded.of(answers)
    places = {label: place for place, label in enumerate(votes.labels)}
    truth = np.array([places.get(known.get(item, ""), -1) for item in votes.items])
    beliefs = _posterior(votes, truth).T * (votes.tally() > 0)
    best = beliefs.max(axis=1)
    ties = np.isclose(beliefs, best[:, None], rtol=1e-6, atol=0)
    found = zip(votes.items, ties.argmax(axis=1).tolist(), best.tolist(), (ties.sum(axis=1) > 1).tolist(), strict=True)
    return {item: Verdict(votes.labels[label], confidence, tie) for item, label, confidence, tie in found}


def _posterior(votes: Coded, truth: np.ndarray) -> np.ndarray:
    """Each label's probability for each item, by expectation maximisation."""
    items, labels = len(votes.items), len(votes.labels)
    # Only the cells of the confusion matrices that some vote falls in are ever needed.
    cells, cell = np.unique(votes.worker * labels + votes.label, return_inverse=True)
    if (items + len(cells)) * labels > MOST_CELLS:
        raise UsageError(f"{labels:,} labels on {items:,} items are too many for Dawid-Skene: use --method majority.")
    owner, said = np.divmod(cells, labels)
    anchors = np.flatnonzero(truth >= 0)
    beliefs = np.ascontiguousarray(votes.tally().T / np.bincount(votes.item))
    for _ in range(MOST_ROUNDS):
        beliefs[:, anchors] = np.arange(labels)[:, None] == truth[anchors]
        scores = np.empty_like(beliefs)
        for label, belief in enumerate(beliefs):
            counts = np.bincount(cell, belief[votes.item])
            prior = np.where(said == label, RIGHT, WRONG / max(labels - 1, 1))
            chance = (counts + prior) / (np.bincount(owner, counts)[owner] + RIGHT + WRONG)
            scores[label] = np.bincount(votes.item, np.log(chance)[cell]) + np.log(belief.sum() + 1)
        scores = np.exp(np.maximum(scores - scores.max(axis=0), -500))
        scores /= scores.sum(axis=0)
        scores[:, anchors] = beliefs[:, anchors] + 1e-200
        change, beliefs = np.abs(scores - beliefs).sum() / items, scores
        if change < SETTLED:
            break
    return beliefs
