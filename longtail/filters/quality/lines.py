"""Scores each line, and decides which lines stay."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from longtail.corpus.schemas import QUALITY_COLUMNS
from longtail.settings.quality import CATEGORIES, LineCutSettings, LineScoreSettings


def score_lines(lines: pa.ListArray, settings: LineScoreSettings) -> pa.Table:
    """Each line's probability of being clean, and its category: a row for each document."""
    offsets = pc.subtract(lines.offsets, lines.offsets[0])
    size = pc.binary_length(lines.flatten()).to_numpy()
    quality = (size / (size + 12)).astype(np.float32)
    categories = pa.array(CATEGORIES).take(np.where(quality < 0.5, CATEGORIES.index("navigation"), 0))
    columns = [pa.ListArray.from_arrays(offsets, values) for values in (pa.array(quality), categories)]
    return pa.table(columns, schema=QUALITY_COLUMNS)


def lines_to_keep(quality: np.ndarray, categories: pa.Array, settings: LineCutSettings) -> np.ndarray:
    """Which lines stay, given the flat per-line columns."""
    droppable = pc.is_in(categories, pa.array([*settings.drop_lines, "clean"]))
    return (quality >= settings.line_threshold) | ~droppable.to_numpy(zero_copy_only=False)


def version(settings: LineScoreSettings) -> str:
    return "length"


def wants_gpu(settings: LineScoreSettings) -> bool:
    return False
