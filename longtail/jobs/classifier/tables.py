"""Trains a classifier on a table, and applies it to others."""

import os
from dataclasses import replace
from typing import Any

from longtail.errors import UsageError
from longtail.settings.base import Location
from longtail.settings.classifier import TrainSettings
from longtail.storage import files
from longtail.storage.sheets import output_table
from longtail.training.classifiers.examples import labelled, read_training
from longtail.training.classifiers.features import fetch
from longtail.training.classifiers.fitting import fit
from longtail.training.classifiers.recipe import candidates
from longtail.training.classifiers.saving import load, read_card, require_packages, save
from longtail.training.classifiers.scores import Scores, score
from longtail.training.tables import read_table


def train(table: Location, out: Location, **settings: Any) -> Scores:
    """Write a classifier to the folder `out`, and return its cross-validated scores."""
    chosen, out = TrainSettings.load(**settings), files.locate(out)
    recipes = candidates(chosen)
    require_packages(bool(chosen.encoders), recipes)
    if os.path.isfile(out):
        raise UsageError(f"{out} is a file, and a classifier is a folder: choose another --out.")
    source = read_table(table)
    examples = read_training(source, chosen)
    fetch(chosen.encoders, [recipe.model for recipe in recipes])
    classifier, scores = fit(examples, chosen)
    save(classifier, out)
    return replace(scores, proxy=not source.by_people)


def predict(model: Location, table: Location, out: Location) -> int:
    """Write the table's rows with the classifier's answers in the label columns, and return their number."""
    folder, out = files.locate(model), output_table(out, table)
    task = read_card(folder).task
    source = read_table(table, len(task.inputs), keep_empty=True)
    labels = task.typed_like(source).cells(load(folder).predict(source.texts).levels)
    source.write(out, labels, f"classifier {os.path.basename(folder)}")
    return len(source.rows)


def evaluate(model: Location, table: Location) -> Scores:
    """Score the classifier against the table's labels."""
    folder = files.locate(model)
    task = read_card(folder).task
    source = read_table(table, len(task.inputs))
    examples = labelled(source, task)
    scores = score(task, examples.levels, load(folder).predict(examples.texts).levels)
    return replace(scores, proxy=not source.by_people)
