import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from longtail.filters.language.own.estimation import _spelling_model
from longtail.filters.language.own.weights import DENSE_FROM, KEY_BITS, LOWEST_WEIGHT, Features, pack, unpack

KEYS, WEIGHTS = st.integers(0, 2**KEY_BITS - 1), st.integers(LOWEST_WEIGHT, 92).filter(bool)


@given(st.dictionaries(st.tuples(KEYS, st.integers(0, 1023)), WEIGHTS, max_size=20), KEYS)
def test_packing_loses_nothing(weights, shared):
    weights |= {(shared, column): column + 1 for column in range(DENSE_FROM)}
    rows = sorted((key, column, weight) for (key, column), weight in weights.items())
    assert sorted(zip(*unpack(pack(Features(*np.array(rows).T))), strict=True)) == rows


def test_spellings_are_a_probability_distribution():
    """All words of two letters' alphabet, up to a length past which little is left."""
    words = [[3 + int(bit) for bit in f"{number:b}"[1:]] for number in range(1, 1 << 15)]
    spellings = np.array([word + [0] * (14 - len(word)) for word in words], np.uint32)
    counts = np.where(np.arange(len(words)) < 12, 5.0, 1e-12)
    assert _spelling_model(spellings, counts, 1, 1.0, 10)[2].sum() == pytest.approx(1, abs=0.01)
