import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.preprocessing import scale

from longtail.training.classifiers import linear


@pytest.mark.parametrize("rows", [10, 60])
def test_ridge_is_scikit_learns(rows):
    random = np.random.default_rng(0)
    vectors, targets = random.normal(3, 2, (rows, 20)).astype("f4"), random.random((rows, 2)) > 0.5
    for penalty, line in zip((0.1, 2), linear._ridges(vectors, targets, (0.1, 2)), strict=True):
        standard = scale(vectors.astype(float))
        assert line(vectors) == pytest.approx(Ridge(20 * penalty).fit(standard, targets).predict(standard), abs=1e-4)


def test_a_penalty_outweighs_the_rounding_errors_of_many_copies():
    random = np.random.default_rng(0)
    which = random.integers(2, size=5000)
    vectors, targets = random.normal(size=(2, 100)).astype("f4")[which], which[:, None]
    assert next(linear._ridges(vectors, targets, [1e-6]))(vectors) == pytest.approx(targets, abs=1e-3)
