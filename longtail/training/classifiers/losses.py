"""Cross-entropy, and what may be mixed into it."""

import torch
from torch.nn import functional

FOCUS, SMOOTHING = 2.0, 0.1


def loss_of(
    logits: torch.Tensor, targets: torch.Tensor, shares: torch.Tensor, exclusive: bool, loss: str
) -> torch.Tensor:
    """`shares` says how common each label is. Weights go by its root: the full inverse makes training unsteady."""
    parts = loss.split("+")
    if exclusive:
        logs = functional.log_softmax(logits, dim=-1)
    else:  # each label is a choice between two classes
        logs = functional.logsigmoid(torch.stack([logits, -logits], dim=-1))
        targets, shares = (torch.stack([yes, 1 - yes], dim=-1) for yes in (targets, shares))
    wanted = targets * (1 - SMOOTHING) + SMOOTHING / targets.shape[-1] if "smoothed" in parts else targets
    costs = -(wanted * logs).sum(dim=-1)
    if "focal" in parts:
        costs = costs * (1 - (targets * logs.exp()).sum(dim=-1)) ** FOCUS
    if "weighted" in parts:
        weights = shares.clamp(min=1e-4).rsqrt()
        costs = costs * (targets * weights).sum(dim=-1) / (shares * weights).sum(dim=-1)
    return costs.mean()
