"""The pairs that an export takes."""

from collections.abc import Callable, Iterator, Sequence
from itertools import compress, islice

import numpy as np
import pyarrow as pa

from longtail.errors import UsageError
from longtail.filters.language.codes import canonical, iso_code
from longtail.mining.bitext.reading import SIDES, Bitext
from longtail.settings.mining import PairSelectionSettings
from longtail.storage.userfiles import Row

BATCH_ROWS = 20_000


def select(bitext: Bitext, settings: PairSelectionSettings) -> Callable[[], Iterator[Row]]:
    """Gives the rows as often as it is called, with their texts as `source` and `target`."""
    names = _new_names(bitext)

    def reaching() -> Iterator[Row]:
        return (_renamed(row, bitext, names) for row in bitext.rows() if _reaches(row, settings.min_pair_score))

    if not settings.exclude:
        return reaching
    from longtail.dataset.exclusions import read_test_sets  # these load slowly
    from longtail.filters.overlap import overlaps

    excluded = read_test_sets(settings.exclude)

    def without_test_sets() -> Iterator[Row]:
        rows = reaching()
        while batch := list(islice(rows, BATCH_ROWS)):
            source, target = (overlaps(pa.array([row[side] for row in batch], pa.string()), excluded) for side in SIDES)
            yield from compress(batch, ~(source | target))

    return without_test_sets


def selected_schema(bitext: Bitext) -> pa.Schema | None:
    """Of the rows that `select` gives, as far as the input declares one."""
    if not bitext.schema:
        return None
    names = _new_names(bitext)
    kinds = {names.get(field.name, field.name): field.type for field in bitext.schema}
    return pa.schema(kinds | dict.fromkeys(SIDES, pa.string()))


def named_languages(bitext: Bitext) -> list[str | None]:
    """The codes or labels that its folder, endings or columns give."""
    names = [canonical(name) if name and name not in ("src", "trg", "tgt", "txt") else "" for name in bitext.languages]
    return [name if name and iso_code(name.partition("_")[0]) else None for name in names]


def labels_of(bitext: Bitext, required: bool) -> Sequence[str]:
    if len(labels := list(filter(None, named_languages(bitext)))) == 2:
        return labels
    if required:
        raise UsageError(
            "These pairs name no languages: give a folder such as DIR/pairs/hsb_Latn-deu_Latn, or columns named by"
            " language, such as hsb and de."
        )
    return SIDES


def _reaches(row: Row, least: float) -> bool:
    try:
        return not least or bool(np.float32(row["score"]) >= np.float32(least))
    except (KeyError, TypeError, ValueError):
        raise UsageError("A pair has no score to compare with --min-pair-score: run `pairs score` first.") from None


def _new_names(bitext: Bitext) -> dict[str, str]:
    """Swapped sides take their ids and URLs along. A column such as the `source` of a row's data gives way."""
    names = {side: f"input_{side}" for side in SIDES}
    if tuple(bitext.columns) == SIDES[::-1]:
        names |= {f"{old}_{kind}": f"{new}_{kind}" for old, new in (SIDES, SIDES[::-1]) for kind in ("id", "url")}
    return names | dict(zip(bitext.columns, SIDES, strict=True))


def _renamed(row: Row, bitext: Bitext, names: dict[str, str]) -> Row:
    if bitext.schema and tuple(bitext.columns) == SIDES and type(row["source"]) is type(row["target"]) is str:
        return row  # as mined
    source, target = bitext.texts(row)
    return {names.get(name, name): value for name, value in row.items()} | {"source": source, "target": target}
