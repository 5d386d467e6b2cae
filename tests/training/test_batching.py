from longtail.training.batching import equal_length_batches


def test_a_batch_has_one_length_and_a_limited_size():
    assert list(equal_length_batches([5, 3, 5, 5, 4, 3], most=2)) == [[1, 5], [4], [0, 2], [3]]
    assert list(equal_length_batches([], most=2)) == []
