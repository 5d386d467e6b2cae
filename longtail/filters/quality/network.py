"""The small network that scores lines, and its file.

A line's shape and its known cues make a hidden vector. Each further layer mixes in the average vectors of the
lines around it. A cue that the network never saw adds nothing, so an unknown language is judged by shape alone.
"""

import io
from dataclasses import dataclass, fields
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa

from longtail.errors import UsageError
from longtail.filters.quality.credits import without_credits
from longtail.filters.quality.features import OUTLINE, SHAPE_SIZE, describe
from longtail.kernels import kernel, unsigned
from longtail.settings.quality import CATEGORIES

FORMAT_VERSION = 2
# The neighbours that are averaged, as [start, stop) from the line itself.
_NEIGHBOURS = np.array([(-40, -9), (-9, -3), (-3, -1), (-1, 0), (1, 2), (2, 4), (4, 10), (10, 41)])
ENDS = 10  # so are this many lines at each end of the document, which tell a whole page from extracted text
WINDOWS = len(_NEIGHBOURS) + 2
SHARED = 12  # hidden units that neighbours see
_SHORT, _SHORT_SHARE = (12, 20), 1 / 6  # so few lines are seldom a whole page, and get a part of the head start
_OFFENSIVE = CATEGORIES.index("offensive")  # one word makes a line so
_JUST_CLEAN = 0.1  # in log-odds
_PIECE = 8192  # lines scored at a time, which bounds memory whatever a document's length


class Reading(NamedTuple):
    """A row for each line."""

    logits: np.ndarray  # a column for each category
    outlines: np.ndarray  # a column for each of `OUTLINE`


@dataclass(frozen=True)
class Network:
    """Each matrix has a row for each input, and then a row of biases."""

    vocabulary: np.ndarray  # sorted hashes of the known cues
    embeddings: np.ndarray
    first: np.ndarray
    mixers: np.ndarray
    last: np.ndarray
    calibration: np.ndarray  # Platt's slope and intercept, on the log-odds of clean
    head_start: np.ndarray  # how much rarer each category is, as a logit, among the lines that an extractor kept

    @classmethod
    def from_bytes(cls, content: bytes, name: str) -> Self:
        try:
            with np.load(io.BytesIO(content)) as file:
                if file["format_version"] == FORMAT_VERSION:
                    weights = {field.name: file[field.name].astype(np.float32) for field in fields(cls)[1:]}
                    network = cls(file["vocabulary"].astype(np.uint32), **weights)
                    if network._fits_together():
                        return network
        except Exception:  # zipfile and NumPy have a dozen kinds of error for a damaged file
            pass
        raise UsageError(
            f"{name} is not a line model of format {FORMAT_VERSION}: make it with `longtail quality train`."
        )

    def _fits_together(self) -> bool:
        """The kernels check no bounds."""
        (cues, size), (_, hidden) = self.embeddings.shape, self.first.shape
        return (
            hidden >= SHARED
            and self.vocabulary.shape == (cues,)
            and len(self.first) == SHAPE_SIZE + 2 * size + 1
            and self.mixers.shape[1:] == (hidden + WINDOWS * SHARED + 1, hidden)
            and self.last.shape == (hidden + 1, len(CATEGORIES))
            and (self.calibration.shape, self.head_start.shape) == ((2,), (len(CATEGORIES),))
        )

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        arrays: dict[str, Any] = vars(self) | {"embeddings": self.embeddings.astype(np.float16)}
        np.savez(file, format_version=FORMAT_VERSION, **arrays)
        return file.getvalue()

    def predict(
        self, lines: pa.Array, documents: np.ndarray, extracted: np.ndarray | bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each line's calibrated probability of being clean, and the index of its likeliest junk category.

        `extracted` says which documents are the main text of an HTML page.
        """
        return self.judge(lines, documents, extracted, self.logits(lines, documents))

    def judge(
        self, lines: pa.Array, documents: np.ndarray, extracted: np.ndarray | bool, logits: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """As `predict`, given the lines' `logits`."""
        sizes = np.diff(documents)
        shares = np.where(extracted, 1, np.interp(sizes, _SHORT, (_SHORT_SHARE, 0))).astype(np.float32)
        head_starts = shares.repeat(sizes)[:, None] * self.head_start
        logits = logits - head_starts
        self._pardon_credits(lines, documents, logits, head_starts)
        quality = 1 / (1 + np.exp(-self._odds(logits).clip(-30, 30)))
        return quality.astype(np.float32), logits[:, 1:].argmax(axis=1) + 1

    def _pardon_credits(
        self, lines: pa.Array, documents: np.ndarray, logits: np.ndarray, head_starts: np.ndarray
    ) -> None:
        """Gives a paragraph that is junk only for its credit the `logits` that it has on its page without it."""
        junk = np.flatnonzero(self._odds(logits) < 0)
        junk = junk[(logits[junk] + head_starts[junk])[:, 1:].argmax(axis=1) + 1 != _OFFENSIVE]
        bare = without_credits(lines.take(junk), self._odds_alone)
        if not len(places := junk[bare.places]):
            return
        again = np.unique(documents.searchsorted(places, "right") - 1)
        rows = np.concatenate([np.arange(documents[at], documents[at + 1]) for at in again])
        positions, sources = rows.searchsorted(places), rows.copy()
        sources[positions] = len(lines) + np.arange(len(places))
        texts, bounds = pa.concat_arrays([lines, bare.texts]).take(sources), np.diff(documents)[again].cumsum()
        rescored = self.logits(texts, np.append(0, bounds))[positions] - head_starts[places]
        odds = self._odds(rescored)
        rescored[:, 0] += (_JUST_CLEAN - odds).clip(0) / self.calibration[0]
        is_text = head_starts[places].any(axis=1)  # and no whole page, which has teasers
        is_clean = odds >= np.where(is_text, bare.min_odds.clip(max=0), bare.min_odds)
        logits[places[is_clean]] = rescored[is_clean]

    def _odds(self, logits: np.ndarray) -> np.ndarray:
        slope, intercept = self.calibration
        return slope * clean_odds(logits) + intercept

    def _odds_alone(self, lines: pa.Array) -> np.ndarray:
        return self._odds(self.logits(lines, np.arange(len(lines) + 1)))

    def logits(self, lines: pa.Array, documents: np.ndarray) -> np.ndarray:
        return self.read(lines, documents).logits

    def read(self, lines: pa.Array, documents: np.ndarray) -> Reading:
        """Document i is `lines[documents[i]:documents[i + 1]]`."""
        cuts = [
            np.arange(documents[at], documents[at + 1], _PIECE) for at in np.flatnonzero(np.diff(documents) > _PIECE)
        ]
        pieces = np.unique(np.concatenate([documents, *cuts])).astype(np.int64)
        batches = np.append(np.unique(pieces[:-1] // _PIECE, return_index=True)[1], len(pieces) - 1)
        buckets = bucket_starts(self.vocabulary)
        logits = np.empty((len(lines), self.last.shape[1]), np.float32)
        outlines = np.empty((len(lines), len(OUTLINE)), np.float32)
        for first, last in pairwise(batches):
            start, stop = pieces[first], pieces[last]
            bounds = pieces[first : last + 1] - start
            shapes, cues, cue_bounds = describe(lines[start:stop], bounds)
            rows = look_up(cues, self.vocabulary, buckets)
            hidden = _dense(np.hstack([shapes, _pool(rows, cue_bounds, self.embeddings)]), self.first, 0.0)
            lows, highs = windows(bounds)
            for mixer in self.mixers:
                hidden += _dense(_with_context(hidden, bounds, lows, highs), mixer, 0.0)
            logits[start:stop] = _dense(hidden, self.last, -np.inf)
            outlines[start:stop] = shapes[:, list(OUTLINE.values())]
        return Reading(logits, outlines)


def clean_odds(logits: np.ndarray) -> np.ndarray:
    """The log-odds of clean against all other categories together."""
    junk = logits[:, 1:].astype(np.float64)
    top = junk.max(axis=1, initial=-np.inf)
    return logits[:, 0] - top - np.log(np.exp(junk - top[:, None]).sum(axis=1))


def windows(documents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each line and window, the first line and the one after the last."""
    starts, stops = (np.repeat(ends, np.diff(documents))[:, None] for ends in (documents[:-1], documents[1:]))
    lines = np.arange(documents[-1])[:, None]
    lows = np.hstack([lines + _NEIGHBOURS[:, 0], starts, stops - ENDS])
    highs = np.hstack([lines + _NEIGHBOURS[:, 1], starts + ENDS, stops])
    return lows.clip(starts, stops), highs.clip(starts, stops)


def bucket_starts(vocabulary: np.ndarray) -> np.ndarray:
    """Where the hashes with each value of the top 16 bits start."""
    return np.concatenate([[0], np.bincount(vocabulary >> 16, minlength=1 << 16).cumsum()]).astype(np.int32)


@kernel
def look_up(cues: np.ndarray, vocabulary: np.ndarray, buckets: np.ndarray) -> np.ndarray:
    """Each cue's place in the vocabulary, or -1."""
    rows, last = np.full(len(cues), -1, np.int32), len(vocabulary) - 1
    if not len(vocabulary):
        return rows
    for index in range(len(cues)):
        cue = cues[index]
        row = unsigned(min(buckets[cue >> 16], last))
        row += unsigned((vocabulary[row] < cue) & (row < last))  # most need one step at most, and take no branch
        while (vocabulary[row] < cue) & (row < last):
            row += unsigned(1)
        rows[index] = np.int32(row) if vocabulary[row] == cue else -1
    return rows


@kernel
def _pool(rows: np.ndarray, bounds: np.ndarray, embeddings: np.ndarray) -> np.ndarray:
    """The mean and the positive maximum of each line's cues, unknown ones counting as zero."""
    size = embeddings.shape[1]
    pooled = np.zeros((len(bounds) - 1, 2 * size), np.float32)
    for line in range(len(pooled)):
        share = np.float32(1 / max(bounds[line + 1] - bounds[line], 1))
        for index in range(bounds[line], bounds[line + 1]):
            row = rows[index]
            if row >= 0:
                for unit in range(size):
                    pooled[line, unit] += share * embeddings[row, unit]
                    pooled[line, size + unit] = max(pooled[line, size + unit], embeddings[row, unit])
    return pooled


@kernel
def _dense(inputs: np.ndarray, weights: np.ndarray, floor: float) -> np.ndarray:
    """A layer, row by row: BLAS would round a row differently in batches of different sizes."""
    outputs = np.zeros((len(inputs), weights.shape[1]), np.float32)
    fours = inputs.shape[1] // 4 * 4
    for line in range(len(inputs)):
        for at in range(0, fours, 4):  # four inputs at a time spare most loads and stores of the sums
            a, b, c, d = inputs[line, at], inputs[line, at + 1], inputs[line, at + 2], inputs[line, at + 3]
            for unit in range(weights.shape[1]):
                pair = a * weights[at, unit] + b * weights[at + 1, unit]
                outputs[line, unit] += pair + (c * weights[at + 2, unit] + d * weights[at + 3, unit])
        for at in range(fours, inputs.shape[1]):
            for unit in range(weights.shape[1]):
                outputs[line, unit] += inputs[line, at] * weights[at, unit]
        for unit in range(weights.shape[1]):
            outputs[line, unit] = max(outputs[line, unit] + weights[-1, unit], floor)
    return outputs


@kernel
def _with_context(hidden: np.ndarray, documents: np.ndarray, lows: np.ndarray, highs: np.ndarray) -> np.ndarray:
    size = hidden.shape[1]
    joined = np.empty((len(hidden), size + lows.shape[1] * SHARED), np.float32)
    sums = np.empty((len(hidden) + 1, SHARED))
    for document in range(len(documents) - 1):
        start, stop = documents[document], documents[document + 1]
        sums[start] = 0  # sums that ran on from other documents would round differently
        for line in range(start, stop):
            for unit in range(SHARED):
                sums[line + 1, unit] = sums[line, unit] + hidden[line, unit]
        for line in range(start, stop):
            for unit in range(size):
                joined[line, unit] = hidden[line, unit]
            for window in range(lows.shape[1]):
                low, high = lows[line, window], highs[line, window]
                share = 1 / max(high - low, 1)
                for unit in range(SHARED):
                    joined[line, size + window * SHARED + unit] = share * (sums[high, unit] - sums[low, unit])
    return joined
