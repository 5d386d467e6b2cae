"""Classifiers: `train`, `predict` and `evaluate`; `transfer` to a language without labels; and `tag` a dataset."""

from longtail.errors import require_extra
from longtail.jobs._groups import on_first_use

require_extra("train", "sklearn")  # before the imports that need it

_MODULES = {"train": "training", "predict": "tables", "evaluate": "tables", "transfer": "comparison", "tag": "tagging"}
__all__, __getattr__ = list(_MODULES), on_first_use(__name__, _MODULES)
