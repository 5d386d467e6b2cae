"""The hot loops of our model: what each word costs in each language, and which languages suit a text.

A word's cost in a language is how much less likely it is there than in the language that suits it best.
Costs are capped, so that a name or a loanword cannot outvote the words around it.
"""

from typing import NamedTuple

import numpy as np

from longtail.filters.language.own.weights import (
    CHECK_BITS,
    DENSE_BIT,
    KEY_BITS,
    LOWEST_WEIGHT,
    MOST_COLUMNS,
    UNITS_PER_NAT,
    WEIGHT_BITS,
    Weights,
)
from longtail.filters.language.own.words import FULL_WEIGHT, LONGEST_WORD, PRIME, Words
from longtail.kernels import kernel

ORDER = 4
START, END = 1, 2  # the letters before and after each word
HIGHEST_COST = 12 * UNITS_PER_NAT
LOANWORD_COST = 7 * UNITS_PER_NAT  # above a word's cost in its script's biggest language, which is column 0
NAT = UNITS_PER_NAT * FULL_WEIGHT  # in a text's summed costs

LENGTH_SCALES = np.minimum(1.3, (6 / np.arange(0.01, LONGEST_WORD + 4)) ** 0.7)  # long words are rare, and less telling
MOST_WORDS = 500  # that are read of a line, whose costs then fit into 16 bits
TURNS = (0, 4, 7, LONGEST_WORD + 1)  # the word lengths that are read in each turn
SETTLING_WORDS, SETTLING_LEAD, SETTLING_PRIOR = 3, 8 * NAT, -4
CACHED_WORDS = 1 << 16

TOP = 5
TRUST, TRUSTED_WORDS = 0.8, 4  # words are not independent, so evidence grows with the root of their number
NEGLIGIBLE = 8  # nats below the best


class Scorer(NamedTuple):
    weights: Weights
    widths: np.ndarray  # each script's number of columns
    priors: np.ndarray  # by script and column
    cached_keys: np.ndarray  # most words recur, so their costs are kept
    cached_costs: np.ndarray


@kernel
def _word_costs(weights: Weights, letters: np.ndarray, key: np.uint64, script: int, costs: np.ndarray) -> None:
    buckets, entries, dense = weights
    length = len(letters) + 2
    keys = np.empty(ORDER * (LONGEST_WORD + 3), np.uint64)
    keys[0], count = key, 1
    for first in range(length):
        key = np.uint64(script << 32)
        for place in range(first, min(first + ORDER, length)):
            letter = START if place == 0 else END if place == length - 1 else letters[place - 1]
            key = (key ^ np.uint64(letter)) * PRIME
            keys[count] = key
            count += 1
    # Buckets and their first entries are read in loops of their own, so that the cache misses overlap.
    spans = np.empty((count, 3), np.uint64)
    for feature in range(count):
        bucket = keys[feature] >> np.uint64(64 - KEY_BITS + CHECK_BITS)
        spans[feature, 0], spans[feature, 1] = buckets[bucket], buckets[bucket + np.uint64(1)]
    for feature in range(count):
        spans[feature, 2] = entries[min(spans[feature, 0], np.uint64(len(entries) - 1))] >> (32 - CHECK_BITS)
    scores = np.zeros(MOST_COLUMNS, np.int16)
    for feature in range(count):
        check = np.int64(keys[feature] >> np.uint64(64 - KEY_BITS)) & ((1 << CHECK_BITS) - 1)
        for place in range(spans[feature, 0], spans[feature, 1] if spans[feature, 2] <= check else spans[feature, 0]):
            entry = np.int64(entries[np.uint64(place)])
            if entry >> (32 - CHECK_BITS) < check:
                continue
            if entry >> (32 - CHECK_BITS) > check:
                break
            content = entry & ((1 << DENSE_BIT) - 1)
            if entry >> DENSE_BIT & 1:
                for column in range(dense.shape[1]):
                    scores[column] += dense[content, column]
            else:
                scores[content >> WEIGHT_BITS] += (content & ((1 << WEIGHT_BITS) - 1)) + LOWEST_WEIGHT
    best = scores[0]
    for column in range(len(costs)):
        best = max(best, scores[column])
    scale = np.float32(LENGTH_SCALES[length])
    highest = min(np.float32(HIGHEST_COST), scale * np.float32(best - scores[0]) + np.float32(LOANWORD_COST))
    for column in range(len(costs)):
        costs[column] = np.int32(min(scale * np.float32(np.int32(best - scores[column])), highest) + np.float32(0.5))


@kernel
def _is_settled(costs: np.ndarray, priors: np.ndarray) -> bool:
    """Whether a big language is far ahead of all others."""
    least, rivals = costs[0], np.uint16(0)
    for column in range(len(costs)):
        least = min(least, costs[column])
    limit = np.uint16(least + SETTLING_LEAD)
    for column in range(len(costs)):
        rivals = np.uint16(rivals + (costs[column] < limit))
    for column in range(len(costs) if rivals == 1 else 0):
        if costs[column] == least:
            return priors[column] > SETTLING_PRIOR
    return False


@kernel
def sum_costs(scorer: Scorer, words: Words, lines: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Write a row of `costs` for each of `lines`, and return the number of words read, weighted and plain.

    Short words come first: they are mostly cached, and often settle a line without the others.
    """
    weights, widths, priors, cached_keys, cached = scorer
    letters, bounds, keys, word_weights, line_bounds, scripts, _ = words
    counts = np.zeros((len(lines), 2))
    for place, line in enumerate(lines):
        width, weighted, plain = widths[scripts[line]], 0, 0
        padded = min((width + 31) // 32 * 32, cached.shape[1])  # whole vectors
        for column in range(padded):
            costs[place, column] = 0
        for turn in range(len(TURNS) - 1 if width else 0):
            if plain >= SETTLING_WORDS and _is_settled(costs[place, :width], priors[scripts[line]]):
                break
            for word in range(line_bounds[line], line_bounds[line + 1]):
                weight, length = word_weights[word], bounds[word + 1] - bounds[word]
                if weight and TURNS[turn] < length <= TURNS[turn + 1] and plain < MOST_WORDS:
                    slot = np.int64(keys[word] >> np.uint64(40)) & (CACHED_WORDS - 1)
                    if cached_keys[slot] != keys[word]:
                        spelling = letters[bounds[word] : bounds[word + 1]]
                        _word_costs(weights, spelling, keys[word], scripts[line], cached[slot, :width])
                        cached_keys[slot] = keys[word]
                    for column in range(padded):
                        costs[place, column] += weight * cached[slot, column]
                    weighted, plain = weighted + weight, plain + 1
        counts[place, 0], counts[place, 1] = weighted / FULL_WEIGHT, plain
    return counts


@kernel
def rank_columns(costs: np.ndarray, counts: np.ndarray, scripts: np.ndarray, scorer: Scorer) -> tuple:
    """Each text's best columns (-1 past the last), with their probabilities and their costs in nats."""
    texts, widths, priors = len(scripts), scorer.widths, scorer.priors
    columns = np.full((texts, TOP), -1, np.int64)
    probabilities, nats = np.zeros((texts, TOP)), np.full((texts, TOP), np.inf)
    scores = np.empty(priors.shape[1], np.float32)
    for text, script in enumerate(scripts):
        scale = np.float32(TRUST / NAT / (1 + counts[text, 0] / TRUSTED_WORDS) ** 0.5)
        for column in range(widths[script]):
            scores[column] = priors[script, column] - np.float32(costs[text, column]) * scale
        found, least, best, mass = 0, np.float32(-np.inf), np.float32(-np.inf), 0.0
        for column in range(widths[script]):
            score = scores[column]
            if score > best:
                best, mass = score, mass * np.exp(best - score)
            if score > best - NEGLIGIBLE:
                mass += np.exp(score - best)
            if score > least:
                place, found = min(found, TOP - 1), min(found + 1, TOP)
                while place and scores[columns[text, place - 1]] < score:
                    columns[text, place] = columns[text, place - 1]
                    place -= 1
                columns[text, place] = column
                least = scores[columns[text, TOP - 1]] if found == TOP else least
        for place in range(found):
            probabilities[text, place] = np.exp(scores[columns[text, place]] - best) / mass
            nats[text, place] = costs[text, columns[text, place]] / NAT
    return columns, probabilities, nats
