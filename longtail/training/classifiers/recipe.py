"""How a network is tuned."""

import logging
from itertools import product

from pydantic import BaseModel

from longtail.settings.classifier import TrainSettings

FULL_RATE, ADAPTER_RATE = 5e-5, 5e-4
_TUNING = {"tune_models", "learning_rates", "losses", "epochs", "tuned_layers", "networks"}

log = logging.getLogger(__name__)


class Recipe(BaseModel):
    model: str
    adapters: bool
    epochs: int
    seed: int
    rate: float = ADAPTER_RATE
    loss: str = "weighted"
    layers: int | None = None
    language_adapter: bool = False
    fingerprint: str = ""  # of the pretrained weights, once they have been tuned


def candidates(settings: TrainSettings) -> list[Recipe]:
    if settings.tune == "none":
        if idle := sorted(settings.model_fields_set & _TUNING):
            log.warning("Note: no network is tuned without --tune, so %s changes nothing.", ", ".join(idle))
        return []
    adapters = settings.tune == "adapters"
    rates = settings.learning_rates or [ADAPTER_RATE if adapters else FULL_RATE]
    shared = {"adapters": adapters, "epochs": settings.epochs, "seed": settings.seed, "layers": settings.tuned_layers}
    options = product(settings.tune_models, rates, settings.losses)
    return [
        Recipe.model_validate({"model": model, "rate": rate, "loss": loss} | shared) for model, rate, loss in options
    ]
