"""Describe each block by the page's structure, never by its words. A feature is a row, and a block a column."""

from functools import cache
from typing import NamedTuple

import numpy as np

from longtail.corpus.extraction.blocks import Blocks, cut
from longtail.corpus.extraction.markup import BOILERPLATE, HEADING, HINTS, MAIN_TEXT, TITLE
from longtail.corpus.extraction.parsing import Tree, title_of
from longtail.kernels import DIGIT, LETTER, MARK, PUNCTUATION, SYMBOL, character_kinds, kernel, unsigned
from longtail.widths import character_widths

_STOP, _COMMA, _SEPARATOR, _COLON, _COPYRIGHT = range(7, 12)
_PUNCTUATION = {
    _STOP: ".!?。！？｡।॥۔؟።፧։။។៕།᠃᙮꓿᱾",
    _COMMA: ",;，、；،؛፣፤၊",
    _SEPARATOR: "|/›>→•·…",
    _COLON: ":：፦",
    _COPYRIGHT: "©",
}

_HINTS = len(HINTS)
_LEVELS = 4  # how many ever larger containers describe a block
_TEXT, _PLACE, _CONTEXT = 19, 14 + 2 * _LEVELS, 22 + 2 * _LEVELS  # how many rows each kernel fills
LENGTH, LINKED, _PROSE, _LIKE_TITLE, COPYRIGHTS, ENDING = 0, 1, 2, 3, 16, 17
FROM_HEADLINE, HEADLINE_MERIT, COPIES = _TEXT + 2, _TEXT + 3, _TEXT + 6
_FIXED = _TEXT + _PLACE + _HINTS
IMAGES, BOLD, ITALIC, HINTED, GROUP_SHARE = 5, 7, 8, _TEXT + _PLACE, _FIXED + 14
FEATURES = _FIXED + 2 * _CONTEXT
LONG = 80  # letters in a block that is more than a label
_PARAGRAPH = 120  # and in one that is more than a caption


class Description(NamedTuple):
    page: Blocks
    features: np.ndarray
    groups: np.ndarray  # blocks of one group have the same tags and classes above them

    @property
    def lengths(self) -> np.ndarray:
        return self.features[LENGTH]


def describe(tree: Tree) -> Description | None:
    """The page's blocks and their features, if it has any text."""
    page = cut(tree)
    if not (count := len(page.blocks)):
        return None
    title = " ".join((title_of(tree) or "").split())
    features, hashes = np.zeros((FEATURES, count), np.float32), np.empty(count, np.int64)
    _text(page.text, page.blocks, np.frombuffer(title.encode(), np.uint8), *_characters(), features, hashes)
    paths = page.elements["path"][page.elements["box"][page.blocks["holder"]]]
    groups, wider = _number(paths), np.zeros(len(page.elements), np.int32)
    _place(page.blocks, page.elements, wider, groups, _number(hashes), features)
    for row, start in ((_PROSE, _FIXED), (LINKED, _FIXED + _CONTEXT)):
        _context(features[row], features[LENGTH], page.blocks, page.elements, wider, groups, features[start:])
    return Description(page, features, groups)


@cache
def _characters() -> tuple[np.ndarray, np.ndarray]:
    kinds = character_kinds().copy()
    for kind, characters in _PUNCTUATION.items():
        kinds[list(map(ord, characters))] = kind
    return kinds, (2 * character_widths()).astype(np.uint8)  # in halves


@kernel
def _number(keys: np.ndarray) -> np.ndarray:
    """The position where each key first occurs."""
    slots, firsts = np.full(2 * len(keys) + 1, -1, np.int32), np.empty(len(keys), np.int32)
    for place in range(len(keys)):
        slot = keys[place] % len(slots)
        while slots[slot] >= 0 and keys[slots[slot]] != keys[place]:
            slot = (slot + 1) % len(slots)
        if slots[slot] < 0:
            slots[slot] = place
        firsts[place] = slots[slot]
    return firsts


@kernel
def _text(
    text: np.ndarray,
    blocks: np.ndarray,
    title: np.ndarray,
    kinds: np.ndarray,
    widths: np.ndarray,
    out: np.ndarray,
    hashes: np.ndarray,
) -> None:
    """Each block by itself: its length, links, kinds of character, and likeness to the page's title."""
    in_title, window = np.zeros(8191, np.uint8), 0
    for byte in title[:500]:
        window = (window << 8 | byte | 32) & 0xFFFFFFFFFF
        in_title[window % 8191] = 1
    counts = np.zeros(_COPYRIGHT + 1, np.int32)
    for b in range(len(blocks)):
        block = blocks[b]
        at, size = block.start, block.end - block.start
        counts[:] = 0
        halves = key = last = before_last = before_sign = np.int64(0)
        while at < block.end:
            point, at = np.int64(text[unsigned(at)]), at + 1
            if point >= 0xC0:
                point &= 0x1F if point < 0xF0 else 0x07
                while at < block.end and text[unsigned(at)] & 0xC0 == 0x80:
                    point, at = min(point << 6 | text[unsigned(at)] & 0x3F, np.int64(len(kinds) - 1)), at + 1
            before_last, last = last, np.int64(kinds[unsigned(point)])
            counts[unsigned(last)] += 1
            before_sign = before_sign if counts[_COPYRIGHT] else halves
            halves, key = halves + widths[unsigned(point)], key * 1_000_003 + point
        shared, window = 0, 0
        if size <= 2 * len(title):
            for byte in text[block.start : block.end]:
                window = (window << 8 | byte | 32) & 0xFFFFFFFFFF
                shared += in_title[window % 8191]
        length, linked, characters = halves / 2, block.linked / size, counts.sum()
        hashes[b] = key
        out[LENGTH, b], out[LINKED, b] = length, linked
        out[_PROSE, b] = (1 - linked) * length**2 / (length**2 + LONG**2)
        out[_LIKE_TITLE, b] = shared / max(size, len(title))
        out[4, b], out[5, b], out[6, b] = block.links, block.images, block.breaks
        out[7, b], out[8, b] = block.bold / size, block.italic / size
        out[9, b] = (counts[LETTER] + counts[MARK]) / characters
        out[10, b] = counts[DIGIT] / characters
        out[11, b] = (counts[PUNCTUATION] + counts[SYMBOL]) / length
        out[12, b], out[13, b] = counts[_STOP] / length, counts[_COMMA] / length
        out[14, b], out[15, b] = counts[_SEPARATOR] / length, counts[_COLON] / length
        is_credit = before_sign / 2 >= max(_PARAGRAPH, length / 2)  # at the end of a text, which is then no notice
        out[COPYRIGHTS, b] = 0 if is_credit else counts[_COPYRIGHT]
        ends_sentence = last == _STOP or (last == PUNCTUATION and before_last == _STOP)
        out[ENDING, b] = (
            -1 if last == _SEPARATOR or before_last == last == _STOP else 2 if ends_sentence else last == _COLON
        )
        out[18, b] = blocks[b + 1].breaks if b + 1 < len(blocks) else 0


@kernel
def _place(
    blocks: np.ndarray,
    elements: np.ndarray,
    wider: np.ndarray,
    groups: np.ndarray,
    twins: np.ndarray,
    features: np.ndarray,
) -> None:
    """Where each block stands: in the page, from the headline, and in which kinds of container.

    Also fills `wider` with each element's nearest ancestor that has more blocks.
    """
    count, out = len(blocks), features[_TEXT:]
    prose = np.zeros(count + 1)
    copies, members = np.zeros(count, np.int32), np.zeros(count, np.int32)
    headline, best = 0, 0.0
    for b in range(count):
        prose[b + 1] = prose[b] + features[LENGTH, b] * (features[_PROSE, b] + 0.02)
        copies[twins[b]] += 1
        members[groups[b]] += 1
        hints = elements[elements[blocks[b].holder].box].hints
        merit = (
            features[_LIKE_TITLE, b]
            + (0.4 if hints & TITLE else 0.15 if hints & HEADING else 0)
            - 0.2 * features[LINKED, b]
        )
        if merit > best:
            headline, best = b, merit
    # A hint counts by the share of the page's prose under it: "sidebar" around everything means nothing.
    hinted, with_headline = np.zeros((len(elements), _HINTS), np.uint8), np.zeros(len(elements), np.int32)
    for e in range(1, len(elements)):
        element, parent = elements[e], elements[elements[e].parent]
        wider[e] = (
            element.parent if parent.last - parent.first > element.last - element.first else wider[element.parent]
        )
        with_headline[e] = e if element.first <= headline < element.last else with_headline[element.parent]
        hints = element.hints if element.depth > 1 else 0
        weight = np.uint8(255 - 250 * (prose[element.last] - prose[element.first]) / prose[count])
        for hint in range(_HINTS):
            hinted[e, hint] = weight if hints >> hint & 1 else hinted[unsigned(element.parent), hint]
    for b in range(count):
        e = blocks[b].holder
        common = elements[with_headline[e]]
        out[0, b], out[1, b], out[2, b], out[3, b] = count, b / count, b - headline, best
        out[4, b] = (prose[b] - prose[headline]) / prose[count]
        out[5, b] = (prose[common.last] - prose[common.first]) / prose[count]
        out[6, b] = copies[twins[b]] if twins[b] == b else -copies[twins[b]]
        out[7, b] = members[groups[b]]
        out[8, b] = elements[elements[e].box].depth - elements[elements[blocks[max(b - 1, 0)].holder].box].depth
        out[9, b] = elements[elements[e].box].depth - elements[elements[blocks[min(b + 1, count - 1)].holder].box].depth
        out[10, b] = elements[e].depth - common.depth
        against, reasons, in_favour = 0, 0, 0
        for hint in range(_HINTS):
            out[_PLACE + hint, b] = weight = hinted[unsigned(e), hint]
            if BOILERPLATE >> hint & 1:
                against, reasons = max(against, weight), reasons + (weight > 127)
            elif MAIN_TEXT >> hint & 1:
                in_favour = max(in_favour, weight)
        out[11, b], out[12, b], out[13, b] = against, reasons, float(against) - in_favour
        features[_PROSE, b] *= 1 - against / 300
        for level in range(_LEVELS):
            e = wider[e] if level or elements[e].last - elements[e].first == 1 else e
            inside = elements[e].last - elements[e].first
            out[14 + 2 * level, b] = inside
            out[15 + 2 * level, b] = (b - elements[e].first) / max(inside - 1, 1)


@kernel
def _context(
    scores: np.ndarray,
    lengths: np.ndarray,
    blocks: np.ndarray,
    elements: np.ndarray,
    wider: np.ndarray,
    groups: np.ndarray,
    out: np.ndarray,
) -> None:
    """How a score is spread over each block's neighbours, containers and group. Mass is score times length."""
    count = len(blocks)
    ends, masses = np.zeros(count + 1), np.zeros(count + 1)
    group_lengths, group_masses, best = np.zeros(count), np.zeros(count), 0.0
    for b in range(count):
        mass = scores[b] * lengths[b]
        ends[b + 1], masses[b + 1] = ends[b] + lengths[b], masses[b] + mass
        group_lengths[groups[b]] += lengths[b]
        group_masses[groups[b]] += mass
        best = max(best, scores[b])
    total = masses[count] + 1e-3
    for side in range(2):  # what came before, then what follows
        near, near_mass, far, far_mass, previous, second, long = 1.0, 0.0, 1.0, 0.0, -1.0, -1.0, -1.0
        for step in range(count):
            b = count - 1 - step if side else step
            out[side, b], out[2 + side, b], out[4 + side, b] = previous, second, long
            out[6 + side, b], out[8 + side, b] = near_mass / near, far_mass / far
            near, near_mass = 0.6 * near + lengths[b], 0.6 * near_mass + scores[b] * lengths[b]
            far, far_mass = 0.9 * far + lengths[b], 0.9 * far_mass + scores[b] * lengths[b]
            previous, second, long = scores[b], previous, scores[b] if lengths[b] >= LONG else long
    cores = np.zeros(len(elements), np.int32)  # the nearest container with half of the mass
    core = 0
    for e in range(1, len(elements)):
        element = elements[e]
        is_core = masses[element.last] - masses[element.first] > total / 2 and element.last - element.first > 1
        cores[e], core = e if is_core else cores[element.parent], e if is_core else core
    for b in range(count):
        e = blocks[b].holder
        around = elements[cores[e]]
        mass = masses[around.last] - masses[around.first]
        out[10, b], out[11, b], out[12, b] = scores[b], masses[b] / total, 1 - masses[b + 1] / total
        out[13, b], out[14, b] = group_masses[groups[b]] / group_lengths[groups[b]], group_masses[groups[b]] / total
        out[15, b], out[16, b] = mass / (ends[around.last] - ends[around.first]), mass / total
        out[17, b], out[18, b] = elements[elements[e].box].depth - around.depth, elements[core].depth - around.depth
        out[19, b], out[20, b], out[21, b] = total, total / ends[count], scores[b] / (best + 1e-6)
        for level in range(_LEVELS):
            e = wider[e] if level or elements[e].last - elements[e].first == 1 else e
            first, last = elements[e].first, elements[e].last
            mass = masses[last] - masses[first]
            out[22 + 2 * level, b], out[23 + 2 * level, b] = mass / (ends[last] - ends[first]), mass / total
