import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from longtail.mining.calibration import decide, match

candidates = st.dictionaries(st.tuples(st.integers(0, 8), st.integers(0, 8)), st.floats(-30, 30), min_size=1)


def columns(scores):
    return *np.array(list(scores)).T, np.array(list(scores.values()))


@given(candidates)
def test_each_unmatched_candidate_lost_to_a_better_one(scores):
    rows, others, values = columns(scores)
    chosen = match(rows, others, values)
    assert len(set(rows[chosen])) == len(set(others[chosen])) == len(chosen)
    for row, other, value in zip(rows, others, values, strict=True):
        assert (((rows[chosen] == row) | (others[chosen] == other)) & (values[chosen] >= value)).any()


@given(candidates)
def test_probabilities_fall_with_the_score(scores):
    _, probability = decide(*columns(scores), np.zeros(len(scores), bool))
    assert ((probability >= 0) & (probability <= 1)).all()
    assert (np.diff(probability) <= 0).all()


@pytest.mark.parametrize("share", [0, 0.03, 1])
@pytest.mark.parametrize(("shift", "scale"), [(-8, 1), (20, 3)])
def test_one_cut_suits_any_share_and_scale(share, shift, scale):
    random, count = np.random.default_rng(0), 4000
    scores = -np.log(random.exponential(size=(count, 4)).cumsum(axis=1))  # the four highest of many chance scores
    partnered = round(share * count)
    scores[:partnered, 3] = random.normal(12, 3, partnered)
    rows, others = np.repeat(np.arange(count), 4), np.arange(4 * count)
    chosen, probability = decide(rows, others, shift + scale * scores.ravel(), np.zeros(4 * count, bool))
    kept = chosen[probability >= 0.5]
    right = ((kept % 4 == 3) & (kept < 4 * partnered)).sum()
    assert len(kept) - right <= 0.005 * count
    assert right >= 0.95 * partnered
