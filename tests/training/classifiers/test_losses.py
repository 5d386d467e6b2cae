import pytest
import torch
from torch.nn import functional

from longtail.training.classifiers.losses import loss_of

LOGITS, CLASSES = torch.tensor([[2.0, -1.0], [0.5, 0.0]]), torch.tensor([0, 1])
TARGETS, SHARES = torch.eye(2), torch.tensor([0.8, 0.2])


def test_plain_and_smoothed_are_torchs():
    for loss, smoothing in [("plain", 0), ("smoothed", 0.1)]:
        expected = functional.cross_entropy(LOGITS, CLASSES, label_smoothing=smoothing)
        assert loss_of(LOGITS, TARGETS, SHARES, True, loss) == pytest.approx(expected)
    expected = functional.binary_cross_entropy_with_logits(LOGITS, TARGETS)
    assert loss_of(LOGITS, TARGETS, SHARES, False, "plain") == pytest.approx(expected)


def test_weighted_focal_and_smoothed_multiply():
    smoothed = functional.cross_entropy(LOGITS, CLASSES, label_smoothing=0.1, reduction="none")
    focus, weights = (1 - LOGITS.softmax(1).diag()) ** 2, torch.tensor([1, 2]) / 1.2
    assert loss_of(LOGITS, TARGETS, SHARES, True, "weighted+focal+smoothed") == pytest.approx(
        (smoothed * focus * weights).mean()
    )
