import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from longtail.mining import search
from longtail.mining.neighbours import NEIGHBOURS, merge, no_neighbours, unpack
from longtail.mining.vectors import Codes, unit

sizes = st.integers(1, 150)


def vectors(count, seed, width=24):
    """With repeats, so that scores tie."""
    random = np.random.default_rng(seed)
    return Codes.of(unit(random.standard_normal((count, width)))[random.integers(count, size=count)])


def neighbours(left, right):
    lists = no_neighbours(len(left.rows)), no_neighbours(len(right.rows))
    search.search(left, right, *lists)
    return lists


@given(sizes, sizes)
def test_both_directions_hold_the_highest_products(small, big):
    left, right = vectors(small, 0), vectors(big, 1)
    products = (left.codes * left.scales[:, None]) @ (right.codes * right.scales[:, None]).T
    for lists, matrix in zip(neighbours(left, right), (products, products.T), strict=True):
        (rows, scores), count = unpack(lists), min(NEIGHBOURS, matrix.shape[1])
        assert (rows[:, count:] == -1).all()
        assert np.allclose(scores[:, :count], -np.sort(-matrix)[:, :count], atol=1e-5)
        assert np.allclose(scores[:, :count], np.take_along_axis(matrix, rows[:, :count], 1), atol=1e-5)


@given(st.integers(1, 1299))
def test_sharding_changes_nothing(cut):
    left, right = vectors(40, 0), vectors(1300, 1)
    parts = [neighbours(left, right.take(part)) for part in (slice(cut), slice(cut, None))]
    forward, backward = neighbours(left, right)
    assert np.array_equal(merge([part[0] for part in parts], 40), forward)
    assert np.array_equal(np.vstack([part[1] for part in parts]), backward)


@given(sizes, sizes)
def test_the_gpu_code_gives_the_same_lists(small, big):
    left, right = vectors(small, 0), vectors(big, 1)
    lists = no_neighbours(small), no_neighbours(big)
    sums = search.product(torch.from_numpy(left.codes), torch.from_numpy(right.codes))
    scales = left.scales * np.float32(search.SCORE_STEPS)
    search.keep_best_with_torch(sums, (scales, left.rows, lists[0]), (right.scales, right.rows, lists[1]))
    assert all(map(np.array_equal, lists, neighbours(left, right)))


def test_searching_nearby_cells_finds_close_pairs():
    random = np.random.default_rng(0)
    plain = unit(random.standard_normal((1500, 64)))
    left, right = Codes.of(plain), Codes.of(unit(plain + 0.08 * random.standard_normal(plain.shape)))
    lists = no_neighbours(1500), no_neighbours(1500)
    search.search_nearby(left, search.find_centroids(left))(right, *lists)
    for found, exact in zip(lists, neighbours(left, right), strict=True):
        assert (found[:, 0] == exact[:, 0]).mean() > 0.99
