"""Classifiers: `train`, `predict` and `evaluate`; `transfer` to a language without labels; and `tag` a dataset."""

from longtail.errors import require_extra

require_extra("train", "sklearn", "regex")  # before the imports that need it

from longtail.jobs.classifier.comparison import transfer  # noqa: E402
from longtail.jobs.classifier.tables import evaluate, predict, train  # noqa: E402
from longtail.jobs.classifier.tagging import tag  # noqa: E402

__all__ = ["evaluate", "predict", "tag", "train", "transfer"]
