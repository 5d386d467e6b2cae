"""A score and a reason for each of a user's pairs."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

import pyarrow as pa

from longtail.engines import Work, open_work
from longtail.errors import UsageError, require_extra
from longtail.mining.bitext.reading import Bitext, open_bitext
from longtail.mining.bitext.selection import named_languages
from longtail.mining.bitext.writing import TABLES, infer_schema, split_ending, write_table
from longtail.mining.encoders import ENCODER_MEMORY, check_encoder
from longtail.settings.base import Location, Sources, listed
from longtail.settings.mining import EncoderSettings, PairScoreSettings
from longtail.storage import files
from longtail.storage.userfiles import Row

ADDED = {"score": pa.float32(), "reason": pa.string()}
KEPT_AS = {name: f"input_{name}" for name in ADDED}  # if the input has such a column


def score(pairs: Sources, out: Location, **settings: Any) -> Counter[str | None]:
    """Write the same rows in order, each with a `score`, and a `reason` if that is under 0.5. Counts the reasons.

    Finished parts wait in the folder `<out>.work`, so a killed run resumes.
    """
    chosen, out = PairScoreSettings.load(**settings), files.locate(out)
    if split_ending(out)[1].lower() not in TABLES:
        raise UsageError(f"Cannot write {out}: end its name in .tsv, .jsonl or .parquet.")
    bitext = open_bitext(list(map(files.locate, listed(pairs))), chosen.columns)
    require_extra("mine", "scipy", "anyascii")
    version = check_encoder(chosen.only(EncoderSettings))
    with open_work(chosen, f"{out}.work") as work:
        counts = work.repairing(partial(_score, work, bitext, chosen, version, out))
    files.remove(work.folder)
    return counts


def _score(work: Work, bitext: Bitext, settings: PairScoreSettings, version: str, out: str) -> Counter[str | None]:
    from longtail.mining.bitext import parts

    given = settings.source_language, settings.target_language
    names = [own or named for own, named in zip(given, named_languages(bitext), strict=True)]
    written, sample = parts.write_parts(map(bitext.texts, bitext.rows()), work.folder)
    (languages,) = work.map("identify", parts.describe, [sample], names, settings)
    evidence = work.map(
        "score",
        parts.write_evidence,
        [part.path for part in written],
        languages,
        settings.only(EncoderSettings),
        version=version,
        gpu=True,
        memory=ENCODER_MEMORY,
        sizes=[part.rows for part in written],
        unit="pairs",
    )
    counts = Counter[str | None]()

    def scored() -> Iterator[Row]:
        for row, (value, reason) in zip(bitext.rows(), parts.verdicts(evidence), strict=True):
            counts[reason] += 1
            yield {KEPT_AS.get(name, name): cell for name, cell in row.items()} | {"score": value, "reason": reason}

    own = {KEPT_AS.get(field.name, field.name): field.type for field in infer_schema(bitext.rows(), bitext.schema)}
    write_table(out, scored(), pa.schema(own | ADDED))
    return counts
