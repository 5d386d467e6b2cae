"""Bilingual word lists: from sentence pairs, or from two sets of word vectors."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from longtail.errors import UsageError
from longtail.mining.matrices import count_items
from longtail.mining.scoring.coverage import associate
from longtail.mining.scoring.surface import words
from longtail.mining.search.lists import no_neighbours, unpack
from longtail.mining.spelling import fold_look_alikes
from longtail.mining.vectors import Codes, unit
from longtail.settings.base import Location
from longtail.storage.userfiles import read_lines

Entry = tuple[str, str, float]
WordVectors = tuple[list[str], np.ndarray]

MOST_WORDS, MOST_ANCHORS = 100_000, 15_000
FEWEST_ANCHORS, REFINEMENTS, CSLS_NEIGHBOURS = 10, 5, 10


def from_pairs(pairs: Sequence[tuple[str, str]]) -> list[Entry]:
    """Each source word's likeliest translation, by competitive linking. The score is the share of it that is linked."""
    vocabularies: list[dict[str, int]] = [{}, {}]
    left, right = (
        count_items((dict.fromkeys(_real_words(pair[side])) for pair in pairs), known).sorted_indices()
        for side, known in enumerate(vocabularies)
    )
    if not all(vocabularies):
        return []
    strong = associate(left, right).tocoo()
    strength = dict(zip(zip(strong.row.tolist(), strong.col.tolist(), strict=True), strong.data.tolist(), strict=True))
    sentences = zip(left.tolil().rows, right.tolil().rows, strict=True)  # as the numbers of their words
    links = Counter(link for a, b in sentences for link in _link(a, b, strength))
    (sources, targets), counts = map(list, vocabularies), left.sum(axis=0)
    best: dict[int, Entry] = {}
    for (source, target), count in links.most_common():
        if count > 1:
            best.setdefault(source, (sources[source], targets[target], float(count / (counts[source] + 1))))
    return sorted(best.values(), key=lambda entry: (-entry[2], entry))


def from_vectors(source: WordVectors, target: WordVectors, seeds: Sequence[tuple[str, str]]) -> list[Entry]:
    """Rotate one space onto the other (Procrustes), starting from seeds or shared spellings, and look up by CSLS."""
    if source[1].shape[1] != target[1].shape[1]:
        raise UsageError(f"The vectors have {source[1].shape[1]} and {target[1].shape[1]} numbers: give equal sizes.")
    left, right = (unit(unit(vectors) - unit(vectors).mean(axis=0)) for _, vectors in (source, target))
    places = [{word: place for place, word in reversed(list(enumerate(side[0])))} for side in (source, target)]
    known = seeds or [(word, word) for word in source[0]]
    anchors = np.array([(places[0][a], places[1][b]) for a, b in known if a in places[0] and b in places[1]])
    if len(anchors) < FEWEST_ANCHORS:
        raise UsageError(f"Only {len(anchors)} known word pairs have vectors: give {FEWEST_ANCHORS} or more as seeds.")
    kept = anchors if seeds else anchors[:0]  # shared spellings only start it off
    for _ in range(REFINEMENTS):
        best, _, mutual = _csls(_rotate(left, right, anchors)[:MOST_ANCHORS], right[:MOST_ANCHORS])
        anchors = np.vstack([kept, np.c_[np.flatnonzero(mutual), best[mutual]]])
    best, scores, _ = _csls(_rotate(left, right, anchors), right)
    return [(word, target[0][place], float(score)) for word, place, score in zip(source[0], best, scores, strict=True)]


def read_word_vectors(path: Location) -> WordVectors:
    """The first, and so commonest, words of a file in word2vec's or fastText's text format."""
    names, rows = [], list[np.ndarray]()
    for number, line in enumerate(islice(read_lines(path), MOST_WORDS + 1), 1):
        word, *values = line.rstrip().replace("\t", " ").split(" ")
        if not values or (number == 1 and len(values) == 1 and word.isdigit()):
            continue
        try:
            row = np.array(values, np.float32)
        except ValueError:
            row = np.array([np.nan])
        if not np.isfinite(row).all() or (rows and len(row) != len(rows[0])):
            raise UsageError(f"Line {number} of {path} is not a word and its vector: give fastText's .vec format.")
        names.append(word)
        rows.append(row)
    if not rows:
        raise UsageError(f"{path} holds no word vectors: give fastText's .vec format.")
    return names, np.stack(rows)


def _real_words(text: str) -> list[str]:
    return [word for word in words(fold_look_alikes(text)) if not word.isdigit()]


def _link(left: list[int], right: list[int], strength: dict[tuple[int, int], float]) -> Iterator[tuple[int, int]]:
    """Link a pair's words one to one, strongest first, so that a word's usual neighbours get no credit."""
    free = set(left), set(right)
    for a, b in sorted(((a, b) for a in left for b in right if (a, b) in strength), key=lambda link: -strength[link]):
        if a in free[0] and b in free[1]:
            free[0].remove(a)
            free[1].remove(b)
            yield a, b


def _rotate(left: np.ndarray, right: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    first, _, second = np.linalg.svd(left[anchors[:, 0]].T @ right[anchors[:, 1]])
    return left @ (first @ second)


def _csls(left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each left row's best right row, its score, and whether that row chooses it in turn."""
    from longtail.mining.search.exact import search

    lists = no_neighbours(len(left)), no_neighbours(len(right))
    search(Codes.of(left), Codes.of(right), *lists)
    found = [unpack(side) for side in lists]
    hubs = [scores[:, :CSLS_NEIGHBOURS].mean(axis=1) for _, scores in found]
    choices = []
    for (rows, scores), own, other in zip(found, hubs, hubs[::-1], strict=True):
        scaled = np.where(rows >= 0, 2 * scores - own[:, None] - other[rows], -np.inf)
        choices.append((rows[np.arange(len(rows)), scaled.argmax(axis=1)], scaled.max(axis=1)))
    (best, scores), (back, _) = choices
    return best, scores, back[best] == np.arange(len(left))
