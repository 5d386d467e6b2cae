"""Turns the scores of matched pairs into probabilities without any gold pairs.

A match is the better of a sentence's best wrong candidate and its translation, if it has one. Wrong candidates are
normal plus exponential, since sentences on one subject give them a tail, and a few paraphrases reach higher still.
Translations are normal and wide. The decoys, which are the pairs that would be chosen if the real choices were gone,
show where chance lies for this encoder, these languages and this many sentences.

A long tail and a few translations look much alike. So all mixtures are averaged by how well they fit, which also moves
far less with the input than the best one alone.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, logit, ndtr, softmax

# A mixture's numbers, each with its prior's mean and deviation. Heights are above the decoys' median.
USUAL, UNCERTAINTY = np.array(
    [
        (-0.45, 0.3),  # the wrong candidates' height
        (0.05, 0.25),  # the log of their deviation
        (0.15, 0.33),  # the log of their tail's mean
        (2.25, 0.5),  # the log of the translations' height
        (1.25, 0.15),  # the log of their deviation
        (-5.6, 1.2),  # the log odds of a paraphrase, where that tail's mean is 1
        (-1.0, 3.0),  # the log odds of a translation
    ]
).T
# Where a side is glossed, translations spread wider and reach lower, and paraphrases seldom stand out.
USUAL_IF_GLOSSED = np.array([0.0, 0.2, 0.25, 2.3, 1.75, -8.0, -1.0])
UNCERTAINTY_IF_GLOSSED = np.array([0.3, 0.18, 0.45, 0.5, 0.22, 1.2, 3.0])
PARAPHRASE_HEIGHT, PARAPHRASE_DEVIATION, PARAPHRASES_WITH_TAIL = 6.8, 2.5, 3
TAIL_TAKEN = 1.8  # where translations abound, related sentences are mostly taken by their own
LEFTOVER_HEIGHT = 1.0  # and the leftovers lie higher than the few decoys
USUAL_LEVEL, USUAL_LEVEL_WORTH = 6.5, 4  # the decoys' median where there are few, and how many it counts as
MISFIT = 0.06  # no mixture gives a bin's count more closely than this, however many sentences there are
EDGES = np.r_[np.arange(-1, 10, 0.75), np.arange(10.25, 32, 1.5)]
HEIGHTS = np.r_[-2, (EDGES[1:] + EDGES[:-1]) / 2, 40]  # of the bins
DRAWS, STAGES = 2048, 12


@dataclass(frozen=True)
class Calibration:
    """A rising curve from a match's score to the probability that it is a translation."""

    scores: list[float]
    log_odds: list[float]
    level: float  # of chance

    @classmethod
    def fit(cls, matches: np.ndarray, decoys: np.ndarray, is_glossed: bool = False, level: float = USUAL_LEVEL) -> Self:
        """From the scores of the matches and of the decoys, or of a fair sample of each, in any order.

        Where nearly all sentences are known pairs, few decoys are left. So `level` is that of the round before.
        """
        median = np.median(np.r_[decoys, level])
        level = float(np.average([median, level], weights=[len(decoys), USUAL_LEVEL_WORTH]))
        counts = np.bincount(np.searchsorted(EDGES, matches - level), minlength=len(HEIGHTS))
        prior = (USUAL_IF_GLOSSED, UNCERTAINTY_IF_GLOSSED) if is_glossed else (USUAL, UNCERTAINTY)
        mixtures, weights = _plausible_mixtures(counts, *prior)
        wrong, right = _shares(mixtures)
        probabilities = weights @ np.maximum.accumulate(right / (right + wrong), axis=1)
        return cls((level + HEIGHTS).tolist(), logit(probabilities.clip(1e-9, 1 - 1e-9)).tolist(), level)

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        return expit(np.interp(scores, self.scores, self.log_odds))


def _plausible_mixtures(
    counts: np.ndarray, usual: np.ndarray, uncertainty: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Draws from the posterior and their weights, by importance sampling in which the counts weigh ever more."""
    noise = np.random.default_rng(0).standard_normal((DRAWS, len(usual)))
    mean, root = usual, np.diag(uncertainty)
    for power in np.geomspace(0.002, 3, STAGES).clip(max=1):
        mixtures = mean + noise @ root.T
        expected = counts.sum() * np.add(*_shares(mixtures)) + 1e-6
        fit = counts * np.log(expected) - (counts + MISFIT**-2) * np.log(expected + MISFIT**-2)  # negative binomial
        surprise = ((mixtures - usual) / uncertainty) ** 2 - noise**2
        weights = softmax(power * fit.sum(axis=1) - surprise.sum(axis=1) / 2)
        mean = weights @ mixtures
        covariance = (mixtures - mean).T * weights @ (mixtures - mean)
        root = np.linalg.cholesky(1.3 * covariance + 0.15 * root @ root.T)  # widened, so that it cannot collapse
    return mixtures, weights


def _shares(mixtures: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each mixture and bin, the share of all matches that are there and wrong, and there and right."""
    centre, *logs, paraphrased, translated = mixtures.T[:, :, None]
    (deviation, tail, height, width), translated = np.exp(logs), expit(translated)
    paraphrased = expit(paraphrased + PARAPHRASES_WITH_TAIL * np.log(tail))
    centre = centre + LEFTOVER_HEIGHT * translated**2
    above, steepness = (EDGES - centre) / deviation, deviation / tail * np.exp(TAIL_TAKEN * translated)

    # The probability that the best wrong candidate, or the translation, lies below each edge.
    wrong = ndtr(above) - np.exp((steepness * (steepness / 2 - above)).clip(max=80)) * ndtr(above - steepness)
    wrong *= 1 - paraphrased * ndtr((PARAPHRASE_HEIGHT - EDGES) / PARAPHRASE_DEVIATION)
    right = 1 - translated * ndtr((height - EDGES) / width)
    wrong = np.c_[np.zeros_like(centre), wrong, np.ones_like(centre)]
    right = np.c_[right[:, :1], right, np.ones_like(centre)]
    return _wins(wrong, right), _wins(right, wrong)


def _wins(own: np.ndarray, other: np.ndarray) -> np.ndarray:
    return (np.diff(own) * (other[:, 1:] + other[:, :-1]) / 2).clip(min=1e-30)
