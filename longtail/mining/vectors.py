"""Vectors as int8 codes with a scale for each row."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from longtail.kernels import kernel

f32 = np.float32


class Codes(NamedTuple):
    codes: np.ndarray
    scales: np.ndarray
    rows: np.ndarray  # each vector's number on its side

    @classmethod
    def of(cls, vectors: np.ndarray, first_row: int = 0) -> Self:
        return cls(*quantize(np.ascontiguousarray(vectors, f32)), np.arange(first_row, first_row + len(vectors)))

    @classmethod
    def joined(cls, parts: Iterable["Codes"]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, chosen: np.ndarray | slice) -> "Codes":
        return Codes(*(array[chosen] for array in self))


def unit(vectors: np.ndarray) -> np.ndarray:
    vectors = np.asarray(vectors, f32)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), f32(1e-12))


@kernel
def quantize(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Codes and scales, such that `codes * scales[:, None]` is about `rows`."""
    codes, scales = np.empty(rows.shape, np.int8), np.empty(len(rows), f32)
    bits, peak_bits = rows.view(np.int32), scales.view(np.int32)
    for row in range(len(rows)):
        peak = np.int32(0)
        for column in range(rows.shape[1]):  # magnitudes sort as their bits do, and an integer maximum vectorises
            peak = max(peak, np.int32(bits[row, column] & 0x7FFFFFFF))
        peak_bits[row] = peak
        scales[row] = max(scales[row], f32(1e-20)) / f32(127)
        inverse = f32(1) / scales[row]
        for column in range(rows.shape[1]):
            codes[row, column] = np.int32(np.rint(rows[row, column] * inverse))
    return codes, scales


@kernel
def rescale(sums: np.ndarray, row_scales: np.ndarray, scales: np.ndarray, bias: np.ndarray, gelu: bool) -> np.ndarray:
    """Turn a product of codes into a linear layer's output, in place."""
    output, line = sums.view(f32), np.empty(len(scales), f32)
    for row in range(len(sums)):
        row_scale = row_scales[row]
        for column in range(len(line)):
            line[column] = f32(sums[row, column]) * row_scale * scales[column] + bias[column]
        if gelu:
            for column in range(len(line)):  # erfc by Abramowitz and Stegun's 7.1.27, within 5e-4
                z = min(abs(line[column]), f32(64))
                root = f32(1) + z * (f32(0.196854) + z * (f32(0.115194) + z * (f32(0.000344) + z * f32(0.019527))))
                root *= root
                output[row, column] = max(line[column], f32(0)) - f32(0.5) * z / (root * root)
        else:
            for column in range(len(line)):
                output[row, column] = line[column]
    return output
