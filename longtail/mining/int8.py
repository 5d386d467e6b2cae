"""Exact products of int8 matrices, on any device."""

from functools import cache

import torch
from torch.nn import functional

ROUND = 32


@cache
def has_int8_products() -> bool:
    """Without AVX-512 VNNI, int8 products either saturate or run in a slow plain loop."""
    if not (torch.backends.mkldnn.is_available() and torch.cpu._is_vnni_supported()):
        return False
    extreme = torch.full((32, 64), 127, dtype=torch.int8)  # the environment may hold oneDNN to older instructions
    return bool((torch._int_mm(extreme, extreme.T) == 64 * 127**2).all())


def product(left: torch.Tensor, right: torch.Tensor) -> torch.Tensor:
    """`left @ right.T` of int8 matrices, as int32. Floats hold these sums exactly up to 1,040 columns."""
    if left.is_cuda:  # cuBLAS takes only round sizes
        rounded = (functional.pad(side, (0, -side.shape[1] % ROUND, 0, -len(side) % ROUND)) for side in (left, right))
        return torch._int_mm(next(rounded), next(rounded).T)[: len(left), : len(right)]
    if has_int8_products() and min(*left.shape, *right.shape) > 1:
        return torch._int_mm(left, right.T)
    return (left.float() @ right.float().T).int()
