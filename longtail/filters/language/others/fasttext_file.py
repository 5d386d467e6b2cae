"""Finds fastText models and reads their files. The weights stay memory-mapped."""

import mmap
import os
import struct
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import xxhash

from longtail.errors import UsageError, require_extra
from longtail.filters.language.codes import canonical

HUB_MODELS = {
    "glotlid": ("cis-lmu/glotlid", "model_v3.bin"),
    "openlid": ("HPLT/OpenLID-v3", "openlid-v3.bin"),
    "nllb": ("facebook/fasttext-language-identification", "model.bin"),
}
MAGIC, FILE_VERSION, SUPERVISED = 793712314, 12, 3
HIERARCHICAL, SOFTMAX = 1, 3  # the other losses give each label its own sigmoid
LABEL_PREFIX = "__label__"
MOST_BUCKETS, LONGEST_NGRAM = 1 << 28, 100  # far above any real model's


@dataclass(frozen=True)
class FastTextFile:
    name: str
    version: str
    loss: int
    word_ngrams: int
    buckets: int
    shortest: int  # character n-gram
    longest: int
    words: list[bytes]
    raw_labels: list[str]
    label_counts: list[int]
    pruned: np.ndarray | None  # rows of (bucket, row) for the buckets that a quantised model kept
    inputs: np.ndarray  # a row for each word, then for each bucket
    outputs: np.ndarray

    @cached_property
    def labels(self) -> list[str]:
        names = [label.removeprefix(LABEL_PREFIX) for label in self.raw_labels]
        if "en" in names:  # Wikipedia's codes, as in fastText's own lid.176
            names = [{"als": "gsw", "bh": "bho", "sh": "srp"}.get(name, name) for name in names]
        return list(map(canonical, names))


@cache
def find_model(name: str) -> FastTextFile:
    """A model of `HUB_MODELS`, downloaded on first use, or a file."""
    if name.lower() in HUB_MODELS:
        return read_model(_download(name.lower()), name.lower())
    if not os.path.isfile(os.path.expanduser(name)):
        raise UsageError(f"There is no language model at {name}: give {', '.join(HUB_MODELS)} or a path on this disk.")
    return read_model(os.path.expanduser(name), Path(name).stem)


def _download(name: str) -> str:
    require_extra("hub", "huggingface_hub")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    repository, file = HUB_MODELS[name]
    if isinstance(cached := try_to_load_from_cache(repository, file), str):
        return cached  # workers then agree with the driver, and need no network
    try:
        return hf_hub_download(repository, file)
    except Exception as error:  # the hub's errors share no base class
        raise UsageError(
            f"Cannot download {file} from {repository} on Hugging Face ({type(error).__name__}):"
            " fetch it another way and give its path to --lid."
        ) from None


def read_model(path: str, name: str) -> FastTextFile:
    try:
        with open(path, "rb") as file:
            return _parse(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), name)
    except (ValueError, IndexError, ArithmeticError, struct.error):
        raise UsageError(f"{path} is not a whole fastText classifier: download or train it again.") from None


def _parse(file: mmap.mmap, name: str) -> FastTextFile:
    magic, version, dimensions, *_, word_ngrams, loss, kind, buckets, shortest, longest = _read(file, "13i")
    *_, entries, word_count, _, _, pruned_count = _read(file, "id3i2q")
    if (magic, version, kind) != (MAGIC, FILE_VERSION, SUPERVISED):
        raise ValueError
    names, counts = [], []
    position = file.tell()
    for entry in range(entries):  # a name, a zero, a count of 8 bytes and a type
        end = file.find(b"\0", position)
        if end < 0:
            raise ValueError
        names.append(file[position:end])
        if entry >= word_count:
            counts.append(int.from_bytes(file[end + 1 : end + 9], "little"))
        position = end + 10
    file.seek(position)
    pruned = _array(file, np.int32, pruned_count, 2) if pruned_count >= 0 else None
    (quantised,) = _read(file, "?")
    inputs = _matrix(file, quantised)
    outputs = _matrix(file, _read(file, "?")[0] and quantised)
    rows = word_count + (buckets if pruned is None else len(pruned))
    if inputs.shape != (rows, dimensions) or outputs.shape != (len(counts), dimensions):
        raise ValueError
    # The kernels check no bounds.
    least_buckets = longest > 0 or word_ngrams > 1
    if not (counts and word_count >= 0 and least_buckets <= buckets <= MOST_BUCKETS and longest <= LONGEST_NGRAM):
        raise ValueError
    if pruned is not None and not ((pruned >= 0) & (pruned < (buckets, len(pruned)))).all():
        raise ValueError
    digest = xxhash.xxh3_64_hexdigest(file[:64] + outputs.tobytes())  # any further training changes the outputs
    labels = [label.decode() for label in names[word_count:]]
    shape = loss, word_ngrams, buckets, shortest, longest
    return FastTextFile(name, digest, *shape, names[:word_count], labels, counts, pruned, inputs, outputs)


def _read(file: mmap.mmap, layout: str) -> tuple:
    return struct.unpack(f"<{layout}", file.read(struct.calcsize(f"<{layout}")))


def _array(file: mmap.mmap, kind: type, rows: int, columns: int) -> np.ndarray:
    array: np.ndarray = np.frombuffer(file, kind, rows * columns, file.tell())
    file.seek(array.nbytes, os.SEEK_CUR)
    return array.reshape(rows, columns)


def _matrix(file: mmap.mmap, quantised: bool) -> np.ndarray:
    if not quantised:
        return _array(file, np.float32, *_read(file, "2q"))
    has_norms, rows, _, size = _read(file, "?2qi")
    matrix = _decode(file, _array(file, np.uint8, rows, size // rows))
    if has_norms:
        matrix *= _decode(file, _array(file, np.uint8, rows, 1))
    matrix.flags.writeable = False
    return matrix


def _decode(file: mmap.mmap, codes: np.ndarray) -> np.ndarray:
    """Undo product quantisation: each code picks one of 256 pieces for its part of the row."""
    _, parts, width, last_width = _read(file, "4i")
    pieces = [_array(file, np.float32, 256, last_width if part == parts - 1 else width) for part in range(parts)]
    return np.hstack([piece[codes[:, part]] for part, piece in enumerate(pieces)])
