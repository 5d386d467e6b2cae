"""Our model's weights on disk: one hash table from a word or n-gram to its weight in each language."""

import io
import json
from dataclasses import asdict
from tokenize import TokenError
from typing import NamedTuple

import numpy as np
import xxhash

from longtail.errors import UsageError
from longtail.filters.language.own.catalogue import CATALOGUE, SHIPPED, Catalogue, Column
from longtail.storage import files

UNITS_PER_NAT = 5
LOWEST_WEIGHT = -35
KEY_BITS, CHECK_BITS = 33, 14  # a key's top bits pick its bucket, and the rest is checked in the entry
# An entry is: check (14 bits), dense (1), then a row of `dense` (17), or else a column (10) and a weight (7).
DENSE_BIT, WEIGHT_BITS = 17, 7
MOST_COLUMNS = 1 << (DENSE_BIT - WEIGHT_BITS)
DENSE_FROM = 96  # languages that share a feature


class Features(NamedTuple):
    """Weights as a plain list. Columns are numbered within a script."""

    keys: np.ndarray
    columns: np.ndarray
    weights: np.ndarray


class Weights(NamedTuple):
    buckets: np.ndarray
    entries: np.ndarray
    dense: np.ndarray


def join(parts: list[Features]) -> Features:
    return Features(*map(np.concatenate, zip(*parts, strict=True)))


def pack(features: Features) -> Weights:
    """Start from a model without columns, in which each feature that many languages share has a row of `dense`."""
    keys, sharers = np.unique(features.keys, return_counts=True)
    shared = keys[sharers >= DENSE_FROM].astype(np.int64)
    entries = _entries(shared, 1 << DENSE_BIT | np.arange(len(shared)))
    return extend(Weights(_buckets(shared), entries, np.zeros((max(len(shared), 1), 0), np.int8)), features)


def extend(model: Weights, features: Features) -> Weights:
    """The model with the features of further columns."""
    order = np.argsort(features.keys, kind="stable")
    keys, columns, weights = (values[order].astype(np.int64) for values in features)
    known = np.repeat(np.arange(len(model.buckets) - 1) << CHECK_BITS, np.diff(model.buckets))
    known |= model.entries >> (32 - CHECK_BITS)
    dense_places = np.flatnonzero(model.entries & 1 << DENSE_BIT)
    is_dense = np.isin(keys, known[dense_places], kind="sort")
    rows = model.entries[known.searchsorted(keys[is_dense])] % (1 << DENSE_BIT)
    width = max(-(-(columns.max() + 1) // 32) * 32, model.dense.shape[1])
    dense = np.pad(model.dense, ((0, 0), (0, width - model.dense.shape[1])))
    dense[rows, columns[is_dense]] = weights[is_dense]
    keys, columns, weights = keys[~is_dense], columns[~is_dense], weights[~is_dense]
    sparse = _entries(keys, columns << WEIGHT_BITS | weights - LOWEST_WEIGHT)
    entries = np.insert(model.entries, known.searchsorted(keys, "right"), sparse)
    return Weights(model.buckets + _buckets(keys), entries, dense)


def _entries(keys: np.ndarray, contents: np.ndarray) -> np.ndarray:
    return (keys % (1 << CHECK_BITS) << (32 - CHECK_BITS) | contents).astype(np.uint32)


def _buckets(sorted_keys: np.ndarray) -> np.ndarray:
    """Where each bucket starts."""
    return np.searchsorted(sorted_keys >> CHECK_BITS, np.arange((1 << (KEY_BITS - CHECK_BITS)) + 1)).astype(np.uint32)


def save(folder: str, columns: list[Column], weights: Weights, format: int) -> None:
    """The catalogue goes last and names the arrays, so a killed save leaves the old model whole."""
    version = _version(columns, weights)
    for name, array in weights._asdict().items():
        buffer = io.BytesIO()
        np.save(buffer, array)
        files.write_bytes(f"{folder}/{name}.{version}.npy", buffer.getvalue())
    listed = ",\n".join(json.dumps(asdict(column), ensure_ascii=False) for column in columns)
    text = f'{{"format": {format}, "version": "{version}", "columns": [\n{listed}\n]}}\n'
    files.write_bytes(f"{folder}/{CATALOGUE}", text.encode())
    for path in files.find(folder, ".npy"):
        name, _, rest = path.removeprefix(f"{folder}/").partition(".")
        if name in Weights._fields and len(rest) == len(f"{version}.npy") and rest != f"{version}.npy":
            files.remove(path)


def load(catalogue: Catalogue) -> Weights:
    """Memory-mapped, so the workers of a machine share one copy. A user's is checked: the kernels check no bounds."""
    folder, version = catalogue.folder, catalogue.version
    try:
        weights = Weights(*(np.asarray(np.load(f"{folder}/{name}.{version}.npy", "r")) for name in Weights._fields))
        if folder != SHIPPED and _version(catalogue.columns, weights) != version:
            raise ValueError("its files have changed")
    except (OSError, ValueError, EOFError, TokenError) as error:
        raise UsageError(f"The language model in {folder} is damaged ({error}): copy or make it again.") from None
    return weights


def _version(columns: list[Column], weights: Weights) -> str:
    digest = xxhash.xxh3_64(json.dumps([asdict(column) for column in columns]).encode())
    for array in weights:
        digest.update(array.ravel().data)
    return digest.hexdigest()
