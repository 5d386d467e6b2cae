import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from longtail.mining.calibration import Calibration

some_scores = st.lists(st.floats(-30, 30)).map(np.array)


@given(some_scores, some_scores)
def test_probabilities_rise_with_the_score(matches, decoys):
    probability = Calibration.fit(matches, decoys).probabilities(np.sort(matches))
    assert ((probability >= 0) & (probability <= 1)).all()
    assert (np.diff(probability) >= 0).all()


@pytest.mark.parametrize("share", [0, 0.03, 1])
@pytest.mark.parametrize(("shift", "scale"), [(-8, 1), (20, 3)])
def test_one_cut_suits_any_share_and_scale(share, shift, scale):
    random, count = np.random.default_rng(0), 4000
    scores = -np.log(random.exponential(size=(count, 4)).cumsum(axis=1))  # the four highest of many chance scores
    partnered = round(share * count)
    scores[:partnered, 3] = random.normal(12, 3, partnered)
    decoys, matches = shift + scale * np.sort(scores)[:, -2:].T
    kept = np.flatnonzero(Calibration.fit(matches, decoys).probabilities(matches) >= 0.5)
    right = ((scores.argmax(axis=1)[kept] == 3) & (kept < partnered)).sum()
    assert len(kept) - right <= 0.005 * count
    assert right >= 0.95 * partnered
