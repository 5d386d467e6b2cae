"""Trains a classifier: each voter, then their shares and the thresholds on held-out scores."""

from dataclasses import replace
from typing import Any

import numpy as np

from longtail.errors import UsageError
from longtail.settings.classifier import TrainSettings
from longtail.training.classifiers import features
from longtail.training.classifiers.decision import fit_thresholds, fit_vote
from longtail.training.classifiers.examples import Examples
from longtail.training.classifiers.folds import make_folds
from longtail.training.classifiers.linear import fit_gram_scale, fit_grams, fit_strength, fit_vectors
from longtail.training.classifiers.model import Classifier
from longtail.training.classifiers.recipe import Recipe, candidates
from longtail.training.classifiers.scores import Scores, score


def fit(examples: Examples, settings: TrainSettings) -> tuple[Classifier, Scores]:
    """The classifier, and its scores on held-out rows. Those also set its thresholds, so they run a little high."""
    folds, present = make_folds(examples.texts, settings.seed), examples.levels > 0
    counts, vectors = features.grams(examples.texts), features.vectors(examples.texts, settings.encoders)
    parts: dict[str, Any] = {"encoders": settings.encoders, "gram_scale": fit_gram_scale(counts)}
    held_out, strengths = {}, None
    parts["by_grams"], held_out["grams"] = fit_grams(parts["gram_scale"](counts), present, folds)
    if settings.encoders:
        parts["by_vectors"], held_out["vectors"] = fit_vectors(vectors, present, folds)
    if recipes := candidates(settings):
        from longtail.training.classifiers.tuning import fit_network

        parts["network"], held_out["network"] = fit_network(examples, recipes, folds[: settings.networks])
    if examples.task.kind == "intensity":
        parts["strength"], strengths = fit_strength(vectors, examples.levels, folds)
    scores = np.dstack(list(held_out.values()))
    classifier, judged = _join(examples, scores, parts)
    levels = classifier.judge(scores[judged], None if strengths is None else strengths[judged]).levels
    return classifier, score(examples.task, examples.levels[judged], levels)


def fit_with_swap(examples: Examples, target_sentences: list[str], recipe: Recipe) -> Classifier:
    """MAD-X: a task adapter is tuned over the source language's adapter, which the target language's then replaces."""
    from longtail.training.classifiers.tuning import fit_language_adapter, fit_network

    folds = make_folds(examples.texts, recipe.seed)
    source = fit_language_adapter([side for text in examples.texts for side in text], recipe)
    target = fit_language_adapter(target_sentences, recipe)
    network, held_out = fit_network(examples, [recipe], folds[:1], source)
    parts: dict[str, Any] = {"network": replace(network, versions=[weights | target for weights in network.versions])}
    if examples.task.kind == "intensity":
        parts["strength"], _ = fit_strength(features.vectors(examples.texts, ()), examples.levels, folds)
    return _join(examples, held_out[..., None], parts)[0]


def _join(examples: Examples, scores: np.ndarray, parts: dict[str, Any]) -> tuple[Classifier, np.ndarray]:
    """The classifier, and the rows that every voter held out."""
    judged, exclusive = np.isfinite(scores).all(axis=(1, 2)), examples.task.exclusive
    if not judged.any():
        raise UsageError("The network's scores ran out of bounds: give lower --learning-rates.")
    present = examples.levels[judged] > 0
    vote = fit_vote(scores[judged], present)
    thresholds = fit_thresholds(vote(scores[judged], exclusive), present, exclusive)
    if "by_grams" in parts and scores.shape[2] > 1:
        parts = parts | {"foreign_vote": fit_vote(scores[judged, :, 1:], present)}
    return Classifier(examples.task, vote, thresholds, **parts), judged
