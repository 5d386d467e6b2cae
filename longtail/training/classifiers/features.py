"""What the linear models see of a text: sentence vectors, and hashed character n-grams."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy import sparse

from longtail.mining.encoders import Encoder, load_encoder
from longtail.mining.encoders.checkpoint import check_layer, find_model
from longtail.settings.classifier import split_layer
from longtail.settings.mining import EncoderSettings
from longtail.training.classifiers.grams import count_grams
from longtail.training.tables import Text

MOST_CHARACTERS = 5000


def embed(sentences: Sequence[str], encoder: str) -> np.ndarray:
    places = {sentence: place for place, sentence in enumerate(dict.fromkeys(sentences))}
    vectors = _encoder(encoder).encode([sentence[:MOST_CHARACTERS] for sentence in places])
    return vectors[[places[sentence] for sentence in sentences]]


def vectors(texts: Sequence[Text], encoders: Sequence[str]) -> np.ndarray:
    """Of a pair: each side, in order, and how the two differ and agree."""
    blocks = [np.empty((len(texts), 0), np.float32)]
    for encoder in encoders:
        sides = [embed(side, encoder) for side in zip(*texts, strict=True)]
        blocks += [*sides, np.abs(sides[0] - sides[1]), sides[0] * sides[1]] if len(sides) == 2 else sides
    return np.hstack(blocks)


def grams(texts: Sequence[Text]) -> sparse.csr_array:
    """Of a pair: each side's n-grams, and those that the other side lacks."""
    sides = [count_grams([text[:MOST_CHARACTERS] for text in side]) for side in zip(*texts, strict=True)]
    if len(sides) == 2:
        sides += [one - one.multiply(other > 0) for one, other in (sides, sides[::-1])]
    counts = sparse.hstack(sides, format="csr")
    counts.data = 1 + np.log(counts.data)
    return counts


def encoder_settings(name: str) -> EncoderSettings:
    model, layer = split_layer(name)
    return EncoderSettings.load(encoder=model, encoder_layer=layer or None)


def fetch(encoders: Sequence[str], networks: Sequence[str]) -> None:
    """Name a missing model or layer before any work starts."""
    for settings in map(encoder_settings, encoders):
        check_layer(settings.encoder, settings.encoder_layer)
    for model in networks:
        find_model(model)


@lru_cache(maxsize=4)
def _encoder(name: str) -> Encoder:
    return load_encoder.__wrapped__(encoder_settings(name))  # its own cache holds a single model
