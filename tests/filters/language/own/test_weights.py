import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from longtail.filters.language.own.estimation import _spelling_model
from longtail.filters.language.own.weights import (
    CHECK_BITS,
    DENSE_BIT,
    DENSE_FROM,
    KEY_BITS,
    LOWEST_WEIGHT,
    WEIGHT_BITS,
    Features,
    extend,
    pack,
)

KEYS, WEIGHTS = st.integers(0, 2**KEY_BITS - 1), st.integers(LOWEST_WEIGHT, 92).filter(bool)


def features(weights):
    return Features(*np.array([(key, column, weight) for (key, column), weight in weights.items()]).T)


def unpacked(model):
    weights, keys = {}, []
    for place, entry in enumerate(model.entries.tolist()):
        bucket = int(model.buckets.searchsorted(np.uint32(place), "right")) - 1
        keys.append(key := bucket << CHECK_BITS | entry >> 32 - CHECK_BITS)
        content = entry % (1 << DENSE_BIT)
        if entry >> DENSE_BIT & 1:
            weights |= {(key, column): weight for column, weight in enumerate(model.dense[content].tolist()) if weight}
        else:
            weights[key, content >> WEIGHT_BITS] = content % (1 << WEIGHT_BITS) + LOWEST_WEIGHT
    assert keys == sorted(keys)
    return weights


@given(st.dictionaries(st.tuples(KEYS, st.integers(0, 999)), WEIGHTS, max_size=20), KEYS, KEYS)
def test_packing_and_extending_lose_nothing(weights, shared, new):
    weights |= {(shared, column): column + 1 for column in range(DENSE_FROM)}
    model = pack(features(weights))
    assert unpacked(model) == weights
    added = {(key, 1023): 7 for key in (new, shared, min(weights)[0])}
    assert unpacked(extend(model, features(added))) == weights | added


def test_spellings_are_a_probability_distribution():
    """All words of two letters' alphabet, up to a length past which little is left."""
    words = [[3 + int(bit) for bit in f"{number:b}"[1:]] for number in range(1, 1 << 15)]
    spellings = np.array([word + [0] * (14 - len(word)) for word in words], np.uint32)
    counts = np.where(np.arange(len(words)) < 12, 5.0, 1e-12)
    assert _spelling_model(spellings, counts, 1, 1.0, 10)[2].sum() == pytest.approx(1, abs=0.01)
