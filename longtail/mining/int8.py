"""Matrix products in int8, with a scale for each row, so that no row's result depends on another."""

from functools import cache

import numpy as np
import torch

from longtail.mining.vectors import quantize, rescale


@cache
def has_int8_products() -> bool:
    """Without AVX-512 VNNI, int8 products either saturate or run in a slow plain loop."""
    if not (torch.backends.mkldnn.is_available() and torch.cpu._is_vnni_supported()):
        return False
    extreme = torch.full((32, 64), 127, dtype=torch.int8)  # the environment may hold oneDNN to older instructions
    return bool((torch._int_mm(extreme, extreme.T) == 64 * 127**2).all())


def product(left: torch.Tensor, right: torch.Tensor) -> torch.Tensor:
    """`left @ right.T` of int8 matrices, as int32. Floats hold these sums exactly up to 1,040 columns."""
    if left.device.type == "cpu" and has_int8_products() and min(*left.shape, *right.shape) > 1:
        return torch._int_mm(left, right.T)
    return (left.float() @ right.float().T).int()


class Int8Linear:
    def __init__(self, weight: torch.Tensor, bias: torch.Tensor, gelu: bool = False) -> None:
        codes, self._scales = quantize(weight.float().numpy())
        self._codes = torch.from_numpy(codes).T.contiguous().T  # stored as the product reads them
        self._bias, self._gelu = np.array(bias.float().numpy()), gelu

    def __call__(self, rows: torch.Tensor) -> torch.Tensor:
        codes, scales = quantize(rows.contiguous().numpy())
        sums = product(torch.from_numpy(codes), self._codes).numpy()
        return torch.from_numpy(rescale(sums, scales, self._scales, self._bias, self._gelu))
