"""Our own model: ranks the languages of texts, and splits pages by language."""

from typing import NamedTuple

import numpy as np

from longtail.filters.language import weights
from longtail.filters.language.catalogue import Catalogue
from longtail.filters.language.codes import UNKNOWN
from longtail.filters.language.priors import log_prior
from longtail.filters.language.scoring import Scorer, rank_texts, segment_pages
from longtail.filters.language.words import Words, script_names

TOP = 5
CACHED_WORDS = 1 << 16
TRUST = np.array([0.8, 4.0])  # see `rank_texts`
FAMILIARITY = np.array([9.0, -1.5, 0, 0, 0, 0, 0, 0])


class Ranking(NamedTuple):
    """A row for each text. The last candidate is always `und`."""

    codes: np.ndarray  # places in `OwnModel.codes`, or -1
    probabilities: np.ndarray
    costs: np.ndarray  # in nats, before priors


class OwnModel:
    def __init__(self, catalogue: Catalogue) -> None:
        loaded = weights.load(catalogue.folder, catalogue.version)
        scripts = {name: place for place, name in enumerate(script_names())}
        self.codes = [UNKNOWN, *sorted({column.label[:3] for column in catalogue.columns})]
        places = {code: place for place, code in enumerate(self.codes)}
        shape = len(scripts), loaded.dense.shape[1]
        widths, priors = np.zeros(len(scripts), np.int64), np.zeros(shape, np.float32)
        # One spare column, so that column -1 is no code.
        self.column_codes, self._letters = np.full((shape[0], shape[1] + 1), -1), np.ones((shape[0], shape[1] + 1))
        for column in catalogue.columns:
            script = scripts[column.script]
            at = script, widths[script]
            priors[at], self._letters[at] = log_prior(column), column.letters
            self.column_codes[at] = places[column.label[:3]]
            widths[script] += 1
        cache = np.zeros(CACHED_WORDS, np.uint64), np.empty((CACHED_WORDS, shape[1]), np.uint8)
        self._scorer = Scorer(loaded, widths, priors, *cache)

    def segment(self, words: Words, lines: np.ndarray, bounds: np.ndarray) -> np.ndarray:
        return segment_pages(self._scorer, words, lines, bounds)

    def rank(self, words: Words, lines: np.ndarray, bounds: np.ndarray) -> Ranking:
        """Text i is `lines[bounds[i]:bounds[i + 1]]`, all of one script."""
        columns, probabilities, costs, counts = rank_texts(self._scorer, words, lines, bounds, TOP, TRUST)
        scripts = words.line_scripts[lines[bounds[:-1]]]
        letters = np.diff(np.cumsum(np.append(0, words.line_sizes[lines]))[bounds])
        clues = _clues(costs[:, 0], counts, letters, self._letters[scripts, columns[:, 0]], probabilities[:, 0])
        familiar = np.where(columns[:, 0] < 0, 0, 1 / (1 + np.exp(-(clues * FAMILIARITY).sum(axis=1))))[:, None]
        return Ranking(
            np.pad(self.column_codes[scripts[:, None], columns], ((0, 0), (0, 1))),
            np.hstack([probabilities * familiar, 1 - familiar]),
            np.pad(costs, ((0, 0), (0, 1)), constant_values=np.inf),
        )


def _clues(cost: np.ndarray, words: np.ndarray, letters: np.ndarray, trained: np.ndarray, p: np.ndarray) -> np.ndarray:
    """What tells whether the best language is the text's own, or only the nearest to one that we lack."""
    words = np.maximum(words, 1)
    misfit, length = cost / words, words / (words + 8)
    size, word_length = np.log(trained / 100_000), np.minimum(letters / words, 12)
    return np.stack(
        [np.ones(len(cost)), misfit, length, misfit * length, size, size * length, word_length, word_length * length],
        axis=1,
    )
