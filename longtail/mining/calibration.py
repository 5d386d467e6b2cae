"""Turns the scores of matched pairs into probabilities without any gold pairs.

The pairs that would be chosen if the real choices were gone are decoys: nearly all are wrong, so they show how high
chance reaches for this encoder, these languages and this many sentences. Whatever exceeds that is translations.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, gammainc, gammaln, logit

# Chance: the top quarter of wrong matches falls off exponentially, and a few near-translations reach further.
TAIL, FAR_TAIL, FAR_REACH = 0.25, 0.002, 3
SCALE_PER_SPREAD, BEST_OVER_SECOND = 0.55, 0.8  # how that tail follows from the decoys'
MOSTLY_CHANCE = 0.35  # below this share of translations, the matches themselves show the tail too
# Translations: a gamma distribution, in units of that tail, so high and wide that it cannot explain away a misfit.
LOWEST_MEAN, LEAST_DEVIATION, REACH_BELOW = 6.0, 5.0, 2.0
# What stands in where there are few sentences: a value, and how many observations it is worth.
USUAL_START, USUAL_SCALE, USUAL_MEAN = (5.0, 1), (1.5, 20), (12.0, 15)
ITERATIONS = 60
CURVE = np.linspace(-20, 60, 321)  # the heights at which the result is stored


@dataclass(frozen=True)
class Calibration:
    """A rising curve from a match's score to the probability that it is a translation."""

    scores: list[float]
    log_odds: list[float]

    @classmethod
    def fit(cls, matches: np.ndarray, decoys: np.ndarray) -> Self:
        """From the scores of the matches and of the decoys, or of a fair sample of each, in any order."""
        scores, log_odds = _fit_mixture(np.sort(matches).astype(np.float64), decoys)
        return cls(scores.tolist(), log_odds.tolist())

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        return expit(np.interp(scores, self.scores, self.log_odds))


def _fit_mixture(rising: np.ndarray, decoys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fit a mixture of chance and translations by expectation maximisation. Returns scores and their log odds."""
    low, high = np.quantile(decoys, [1 - TAIL, 0.97]) if len(decoys) else (0, 0)
    scale = _blend(SCALE_PER_SPREAD * (high - low), len(decoys), *USUAL_SCALE)
    tail = by_decoys = np.array([_blend(low + BEST_OVER_SECOND * scale, len(decoys), *USUAL_START), scale])
    share, mean, deviation = 0.1, USUAL_MEAN[0], LEAST_DEVIATION
    for iteration in range(ITERATIONS):
        heights, odds = (rising - tail[0]) / tail[1], logit(share)
        shape = max((mean + REACH_BELOW) ** 2 / deviation**2, 2)
        probability = expit(odds + _log_ratio(heights, shape, shape / (mean + REACH_BELOW)))
        # Below the tail the two are not told apart by score, only counted.
        hidden = gammainc(shape, REACH_BELOW * shape / (mean + REACH_BELOW)) / (1 - TAIL)
        right = np.where(heights > 0, probability, expit(odds + np.log(hidden + 1e-300)))
        weights = right * (heights > 0)
        share = (right.sum() + 0.5) / (len(right) + 2)
        mean = max((weights @ heights + np.prod(USUAL_MEAN)) / (weights.sum() + USUAL_MEAN[1]), LOWEST_MEAN)
        deviation = max(np.sqrt(weights @ (heights - mean) ** 2 / (weights.sum() + 1)), LEAST_DEVIATION)
        if iteration >= ITERATIONS // 6 and len(rising):
            wrong = np.cumsum(1 - right)
            low, high = np.interp(wrong[-1] * (1 - TAIL * np.array([1, 1 / np.e])), wrong, rising)
            trust = max(1 - share / MOSTLY_CHANCE, 0) * wrong[-1] / (wrong[-1] + 100)
            tail = trust * np.array([low, high - low]) + (1 - trust) * by_decoys
    return tail[0] + tail[1] * CURVE, odds + _log_ratio(CURVE, shape, shape / (mean + REACH_BELOW))


def _log_ratio(heights: np.ndarray, shape: float, rate: float) -> np.ndarray:
    """How much likelier each of these rising heights is for a translation than by chance. It never falls."""
    above = np.maximum(heights, 0)
    chance = np.logaddexp(np.log(TAIL) - heights, np.log(FAR_TAIL / FAR_REACH) - above / FAR_REACH)
    scaled = (above + REACH_BELOW) * rate
    return np.maximum.accumulate((shape - 1) * np.log(scaled) - scaled + np.log(rate) - gammaln(shape) - chance)


def _blend(measured: float, count: int, usual: float, worth: int) -> float:
    return (measured * count + usual * worth) / (count + worth)
