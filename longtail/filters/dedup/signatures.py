"""MinHash signatures over character shingles. They are stored in datasets: changing them is a new format version."""

from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xxhash

from longtail import kernels
from longtail.kernels import DIGIT, character_kinds, code_points, kernel, unsigned

SHINGLE = 12  # letters, marks and digits; spacing, punctuation and case don't count
HASHES = 128
BANDS, BAND_HASHES = 21, 6
MIN_SIMILARITY = 0.7
KEYS = BANDS + 2  # with the text's hash and the id, so that exact copies and readings of one record always meet
STUB_HASH = r'"stub_hash":"(?P<hash>[0-9a-f]{16})"'

SIGNATURE_COLUMNS = pa.schema([("text_hash", pa.int64()), ("signature", pa.binary(2 * HASHES))])


def sign(texts: pa.Array, metadata: pa.Array | None = None) -> pa.Table:
    """A wiki's stub is signed by the `stub_hash` in its metadata, so that those from one template are near copies."""
    folded = pc.utf8_lower(texts)
    if metadata is not None and metadata.null_count < len(metadata):
        folded = pc.coalesce(pc.struct_field(pc.extract_regex(metadata, STUB_HASH), 0), folded)
    signatures = _min_hashes(*code_points(folded), character_kinds(), *_permutations())
    column = kernels.as_column(signatures)
    return pa.table([hash_strings(texts), column], schema=SIGNATURE_COLUMNS)


def hash_strings(texts: pa.Array | pa.ChunkedArray) -> np.ndarray:
    hashes = map(xxhash.xxh3_64_intdigest, texts.cast(pa.large_binary()).to_pylist())
    return np.fromiter(hashes, np.uint64, len(texts)).view(np.int64)


def as_matrix(signatures: pa.ChunkedArray) -> np.ndarray:
    return kernels.as_matrix(signatures.cast(SIGNATURE_COLUMNS.field("signature").type), "<u2")  # SQL loses the width


def band_keys(pages: pa.Table) -> np.ndarray:
    """`KEYS` keys a page. Pages that share one are candidates. Those of two languages can share only the id's."""
    bands = as_matrix(pages["signature"])[:, : BANDS * BAND_HASHES].reshape(-1, BANDS, BAND_HASHES)
    keys = np.zeros((len(pages), KEYS), np.int64)
    for position in range(BAND_HASHES):
        keys[:, :BANDS] = scramble(keys[:, :BANDS] ^ bands[:, :, position])
    keys[:, BANDS] = pages["text_hash"].to_numpy()
    keys = scramble(keys ^ scramble(hash_strings(pages["language"])[:, None] + np.arange(KEYS)))
    keys[:, -1] = hash_strings(pages["id"])
    return keys


def similarity(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The estimated Jaccard similarity of each pair of signatures."""
    return np.count_nonzero(first == second, axis=-1) / HASHES


def is_shared(keys: np.ndarray) -> np.ndarray:
    """Whether each key occurs twice. Most stand alone, and this spares them the slower group-by."""
    ordered = np.sort(keys)
    return np.array(pc.is_in(keys, pa.array(ordered[1:][ordered[1:] == ordered[:-1]])))


def scramble(values: np.ndarray) -> np.ndarray:
    """SplitMix64's one-to-one mixing of 64-bit integers."""
    mixed = values.view(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return (mixed ^ (mixed >> np.uint64(31))).view(np.int64)


@cache
def _permutations() -> tuple[np.ndarray, np.ndarray]:
    numbers = scramble(np.arange(2 * HASHES, dtype=np.int64)).astype(np.uint32)
    return numbers[:HASHES] | np.uint32(1), numbers[HASHES:]


@kernel
def _min_hashes(
    points: np.ndarray, bounds: np.ndarray, kinds: np.ndarray, factors: np.ndarray, terms: np.ndarray
) -> np.ndarray:
    signatures = np.empty((len(bounds) - 1, HASHES), np.uint16)
    base, mix = np.uint64(0x100000001B3), np.uint64(0x9E3779B97F4A7C15)
    oldest_factor = np.uint64(1)
    for _ in range(SHINGLE):
        oldest_factor *= base
    letters, shingles = np.empty(len(points) + 1, np.uint32), np.empty(len(points), np.uint32)
    for text in range(len(signatures)):
        start, size, count = bounds[text], bounds[text + 1] - bounds[text], 0
        for at in range(start, start + size):
            letters[unsigned(count)] = points[unsigned(at)]
            count += kinds[points[unsigned(at)]] <= DIGIT
        if count < SHINGLE:
            count = size
            for at in range(size):
                letters[at] = points[start + at]
        window = np.uint64(0)
        for end in range(count):
            oldest = letters[unsigned(end - SHINGLE)] if end >= SHINGLE else 0
            window = window * base + (np.uint64(letters[end]) - np.uint64(oldest) * oldest_factor)
            shingles[end] = ((window ^ (window >> np.uint64(29))) * mix) >> np.uint64(32)
        whole = shingles[max(min(SHINGLE, count) - 1, 0) : count]
        for number in range(HASHES):
            factor, term, least = factors[number], terms[number], np.uint32(0xFFFFFFFF)
            for position in range(len(whole)):
                least = min(least, np.uint32(whole[position] * factor + term))
            signatures[text, number] = (np.uint64(least) * mix) >> np.uint64(48)
    return signatures
