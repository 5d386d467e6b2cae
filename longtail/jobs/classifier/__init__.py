"""Classifiers: `train`, `predict` and `evaluate`; `transfer` to a language without labels; and `tag` a dataset."""

from longtail.errors import require_extra

require_extra("train", "sklearn")  # before the imports that need it

from longtail.jobs.classifier.comparison import transfer
from longtail.jobs.classifier.tables import evaluate, predict, train
from longtail.jobs.classifier.tagging import tag

__all__ = ["evaluate", "predict", "tag", "train", "transfer"]
