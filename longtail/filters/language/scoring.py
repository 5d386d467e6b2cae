"""The hot loops of our model: what each word costs in each language, and which languages a text has.

A word's cost in a language is how much less likely it is there than in the language that suits it best.
Costs are capped, so that a name or a loanword cannot outvote the words around it.
"""

from typing import NamedTuple

import numpy as np

from longtail.filters.language.weights import (
    CHECK_BITS,
    DENSE_BIT,
    KEY_BITS,
    LOWEST_WEIGHT,
    UNITS_PER_NAT,
    WEIGHT_BITS,
    Weights,
)
from longtail.filters.language.words import FULL_WEIGHT, LONGEST_WORD, PRIME, Words
from longtail.kernels import kernel

ORDER = 4
START, END = 1, 2  # the letters before and after each word
HIGHEST_COST = 12 * UNITS_PER_NAT
LOANWORD_COST = 7 * UNITS_PER_NAT  # above a word's cost in its script's biggest language, which is column 0
NAT = UNITS_PER_NAT * FULL_WEIGHT  # in a text's summed costs

# A page gets a further language if its lines save this many nats, each after paying for the switch.
NEW_LANGUAGE_COST, SWITCH_COST, SWITCH_COST_PER_WORD = 6.0, 4.0, 0.8
MOST_LANGUAGES = 8  # of one script on a page
BLOCK = 2048  # a longer page is segmented in blocks of lines


class Scorer(NamedTuple):
    weights: Weights
    widths: np.ndarray  # each script's number of columns
    priors: np.ndarray  # by script and column
    cached_keys: np.ndarray  # most words recur, so their costs are kept
    cached_costs: np.ndarray


@kernel
def _cache_word(scorer: Scorer, words: Words, word: int, script: int, costs: np.ndarray) -> None:
    buckets, entries, dense = scorer.weights
    width, start = scorer.widths[script], words.bounds[word]
    length = words.bounds[word + 1] - start + 2
    keys = np.empty(ORDER * (LONGEST_WORD + 3), np.uint64)
    keys[0], count = words.keys[word], 1
    for first in range(length):
        key = np.uint64(script << 32)
        for place in range(first, min(first + ORDER, length)):
            letter = START if place == 0 else END if place == length - 1 else words.letters[start + place - 1]
            key = (key ^ np.uint64(letter)) * PRIME
            keys[count] = key
            count += 1
    # Buckets are read in loops of their own, so that the cache misses overlap.
    spans = np.empty((count, 3), np.uint32)
    for feature in range(count):
        bucket = keys[feature] >> np.uint64(64 - KEY_BITS + CHECK_BITS)
        spans[feature, 0], spans[feature, 1] = buckets[bucket], buckets[bucket + np.uint64(1)]
    for feature in range(count):
        spans[feature, 2] = entries[min(spans[feature, 0], len(entries) - 1)]
    scores = np.zeros(1 << (DENSE_BIT - WEIGHT_BITS), np.int16)
    for feature in range(count):
        check = np.int64(keys[feature] >> np.uint64(64 - KEY_BITS)) & ((1 << CHECK_BITS) - 1)
        if spans[feature, 2] >> (32 - CHECK_BITS) > check:
            continue
        for entry in entries[spans[feature, 0] : spans[feature, 1]]:
            if entry >> (32 - CHECK_BITS) < check:
                continue
            if entry >> (32 - CHECK_BITS) > check:
                break
            content = entry & ((1 << DENSE_BIT) - 1)
            if entry >> DENSE_BIT & 1:
                row = dense[content]
                for column in range(len(row)):
                    scores[column] += row[column]
            else:
                scores[content >> WEIGHT_BITS] += (content & ((1 << WEIGHT_BITS) - 1)) + LOWEST_WEIGHT
    best = scores[0]
    for column in range(width):
        best = max(best, scores[column])
    scale = np.float32(min(1.3, (6 / length) ** 0.7))  # long words are rare, so their scores are less sure
    highest = min(np.float32(HIGHEST_COST), scale * np.float32(best - scores[0]) + np.float32(LOANWORD_COST))
    for column in range(len(costs)):
        costs[column] = np.int32(min(scale * np.float32(best - scores[column]), highest) + np.float32(0.5))


@kernel
def _add_line(scorer: Scorer, words: Words, line: int, totals: np.ndarray) -> float:
    """Add a line's costs to `totals`, and return its weighted number of words."""
    keys, cached, count = scorer.cached_keys, scorer.cached_costs, 0
    for word in range(words.line_bounds[line], words.line_bounds[line + 1]):
        weight = np.int32(words.weights[word])
        if weight:
            slot = np.int64(words.keys[word] >> np.uint64(40)) & (len(keys) - 1)
            if keys[slot] != words.keys[word]:
                _cache_word(scorer, words, word, words.line_scripts[line], cached[slot])
                keys[slot] = words.keys[word]
            for column in range(len(totals)):
                totals[column] += weight * np.int32(cached[slot, column])
            count += weight
    return count / FULL_WEIGHT


@kernel
def rank_texts(
    scorer: Scorer, words: Words, lines: np.ndarray, bounds: np.ndarray, top: int, trust: np.ndarray
) -> tuple:
    """Each text's best columns (-1 past the last) with their probabilities and costs in nats, and its words.

    Text i is `lines[bounds[i]:bounds[i + 1]]`, all of one script. Words are not independent, so each counts
    for `trust[0] / (1 + words / trust[1]) ** 0.5`.
    """
    texts = len(bounds) - 1
    columns, counts = np.full((texts, top), -1, np.int64), np.zeros(texts)
    probabilities, costs = np.zeros((texts, top)), np.zeros((texts, top))
    totals, scores = np.empty(scorer.priors.shape[1], np.int32), np.empty(scorer.priors.shape[1], np.float32)
    for text in range(texts):
        script = words.line_scripts[lines[bounds[text]]]
        width, priors = scorer.widths[script], scorer.priors[script]
        if not width:
            continue
        totals[:] = 0
        for line in lines[bounds[text] : bounds[text + 1]]:
            counts[text] += _add_line(scorer, words, line, totals)
        scale = np.float32(trust[0] / NAT / (1 + counts[text] / trust[1]) ** 0.5)
        for column in range(width):
            scores[column] = priors[column] - np.float32(totals[column]) * scale
        found, least = 0, np.float32(-np.inf)
        for column in range(width):
            if scores[column] > least:
                place, found = min(found, top - 1), min(found + 1, top)
                while place and scores[columns[text, place - 1]] < scores[column]:
                    columns[text, place] = columns[text, place - 1]
                    place -= 1
                columns[text, place] = column
                least = scores[columns[text, top - 1]] if found == top else least
        best, mass = scores[columns[text, 0]], 0.0
        for column in range(width):
            if scores[column] > best - 10:
                mass += np.exp(scores[column] - best)
        for place in range(found):
            probabilities[text, place] = np.exp(scores[columns[text, place]] - best) / mass
            costs[text, place] = totals[columns[text, place]] / NAT
    return columns, probabilities, costs, counts


@kernel
def _choose_languages(costs: np.ndarray, counts: np.ndarray, priors: np.ndarray) -> np.ndarray:
    """A column for each line: start from the one that suits all lines best, and add those that pay for themselves."""
    lines, width = len(counts), len(priors)
    chosen, paid = np.zeros(lines, np.int64), np.empty(lines, np.int32)
    savings = np.empty(width, np.int32)
    for line in range(lines):
        paid[line] = HIGHEST_COST * FULL_WEIGHT * counts[line]
    for language in range(MOST_LANGUAGES):
        savings[:] = 0
        for line in range(lines):
            switch = NAT * (SWITCH_COST + SWITCH_COST_PER_WORD * counts[line]) if language else 0.0
            limit = np.int32(paid[line] - switch)
            if limit > 0:
                for column in range(width):
                    savings[column] += max(np.int32(limit - costs[line, column]), np.int32(0))
        best, most = 0, -np.inf
        for column in range(width):
            gain = savings[column] / NAT + 2 * priors[column]
            if gain > most:
                best, most = column, gain
        if language and most < NEW_LANGUAGE_COST:
            break
        # Each line takes the new language or keeps its own, and a change between neighbours has a price.
        lead, turns = 0.0, np.empty(lines)
        for line in range(lines):
            lead = min(max(lead, -SWITCH_COST), SWITCH_COST) + (paid[line] - costs[line, best]) / NAT
            lead -= SWITCH_COST_PER_WORD * counts[line] / 2
            turns[line] = lead
        pull = -SWITCH_COST / 2
        for line in range(lines - 1, -1, -1):
            takes = not language or turns[line] + pull > 0
            pull = SWITCH_COST if takes else -SWITCH_COST
            if takes:
                chosen[line], paid[line] = best, costs[line, best]
    return chosen


@kernel
def segment_pages(scorer: Scorer, words: Words, lines: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """For each of `lines`, a number that it shares with the lines of its text that are in the same language."""
    chosen = np.zeros(len(lines), np.int64)
    costs, counts = np.empty((BLOCK, scorer.priors.shape[1]), np.int32), np.empty(BLOCK)
    for text in range(len(bounds) - 1):
        script = words.line_scripts[lines[bounds[text]]]
        width = scorer.widths[script]
        for start in range(bounds[text], bounds[text + 1] if width > 1 else 0, BLOCK):
            size = min(BLOCK, bounds[text + 1] - start)
            for place in range(size):
                costs[place, :] = 0
                counts[place] = _add_line(scorer, words, lines[start + place], costs[place])
            found = _choose_languages(costs, counts[:size], scorer.priors[script, :width])
            for place in range(size):
                chosen[start + place] = found[place]
    return chosen
