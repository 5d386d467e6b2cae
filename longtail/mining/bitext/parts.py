"""The tasks that score a user's pairs, a part at a time."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from longtail.fingerprints import digest
from longtail.mining.arrays import read_arrays, write_arrays
from longtail.mining.bitext.judging import Evidence, Language, Usual, gather_evidence, judge
from longtail.mining.bitext.reading import SIDES
from longtail.mining.inputs import growing_batches
from longtail.mining.lexicons.shipped import choose_lexicon, read_users_words, wanted_lexicons
from longtail.mining.sides.languages import SAMPLE_ROWS, choose_label, label_shares, labels_for
from longtail.mining.sides.shards import Part
from longtail.settings.mining import EncoderSettings, PairScoreSettings
from longtail.storage import files, scratch

SMALLEST_PART, LARGEST_PART = 256, 32_768
MOST_SAMPLED_PARTS = 64


def write_parts(pairs: Iterator[tuple[str, str]], folder: str) -> tuple[list[Part], str]:
    """The parts, and a sample from all of them."""
    parts, sample = list[Part](), list[tuple[str, str]]()
    for batch in growing_batches(pairs, SMALLEST_PART, LARGEST_PART):
        parts.append(Part(_write(batch, folder), len(batch)))
        sample = sorted(sample + batch, key=digest)[:SAMPLE_ROWS]
    return parts, _write(sample, folder)


def describe(sample: str, names: Sequence[str | None], settings: PairScoreSettings, out: str) -> list[Language]:
    """`names` are the languages that the user or the files give."""
    sides = [[text[:1000] for text in side if text.strip()] for side in _read(sample)]
    shares = [label_shares(side) if side else {} for side in sides]
    labels = [choose_label(list(found), labels_for(name)) for found, name in zip(shares, names, strict=True)]
    wanted = wanted_lexicons(labels, read_users_words(settings.lexicon), settings)
    lexicons = map(choose_lexicon, wanted, sides, (f"{out}-{side}.parquet" for side in SIDES))
    return list(map(Language, labels, shares, lexicons))


def write_evidence(part: str, languages: list[Language], encoder: EncoderSettings, out: str) -> str:
    return write_arrays(f"{out}.npz", **gather_evidence(_read(part), languages, encoder)._asdict())


def verdicts(evidence: Sequence[str]) -> Iterator[tuple[float, str | None]]:
    if not evidence:
        return
    sample = [Evidence(**read_arrays(path)) for path in evidence[:: len(evidence) // MOST_SAMPLED_PARTS + 1]]
    usual = Usual.of(Evidence(*map(np.concatenate, zip(*sample, strict=True))))
    for path in evidence:
        scores, reasons = judge(Evidence(**read_arrays(path)), usual)
        yield from zip(scores.astype(np.float64).round(4).tolist(), reasons, strict=True)


def _write(pairs: list[tuple[str, str]], folder: str) -> str:
    columns = [pa.array([pair[side] for pair in pairs], pa.string()) for side in range(2)]
    return scratch.write_table(f"{folder}/{digest(pairs)}.parquet", pa.table(columns, SIDES))


def _read(path: str) -> list[list[str]]:
    return list(files.read_table([path]).to_pydict().values())
