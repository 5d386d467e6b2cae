"""Sentences from a user's corpus, whatever form it has."""

import heapq
from collections.abc import Iterator

import xxhash

from longtail.corpus.dataset import MANIFEST, read_manifest
from longtail.corpus.reader import document_files
from longtail.errors import UsageError
from longtail.mining.inputs import read_sentences
from longtail.mining.sentences import is_text, split_sentences
from longtail.settings.base import Location
from longtail.storage import files
from longtail.training.tables import read_table, tidy


class Draw:
    """A sample of different sentences that no order of reading changes."""

    def __init__(self, size: int, seed: int) -> None:
        self._size, self._seed = size, seed
        self._heap: list[tuple[int, str]] = []
        self._held: set[str] = set()

    def offer(self, sentence: str) -> None:
        if sentence not in self._held:
            self._held.add(sentence)
            heapq.heappush(self._heap, (xxhash.xxh3_64_intdigest(sentence.encode(), self._seed), sentence))
            if len(self._heap) > self._size:
                self._held.remove(heapq.heappop(self._heap)[1])

    def sentences(self) -> list[str]:
        return [sentence for _, sentence in sorted(self._heap, reverse=True)]


def corpus_sentences(corpus: Location, language: str | None) -> Iterator[str]:
    """From a dataset (in that language), a folder of Parquet, a table with `text`, or a file of lines."""
    return filter(is_text, map(tidy, _sentences(files.locate(corpus), language)))


def draw_sentences(corpus: Location, language: str | None, size: int, seed: int) -> list[str]:
    draw = Draw(size, seed)
    for sentence in corpus_sentences(corpus, language):
        draw.offer(sentence)
    if not (sentences := draw.sentences()):
        raise UsageError(f"{corpus} holds no sentences: give a dataset, a table with `text`, or a file of lines.")
    return sentences


def _sentences(path: str, language: str | None) -> Iterator[str]:
    if path.lower().endswith(".csv"):
        yield from (sentence for text in read_table(path, 1).cells("text") for sentence in split_sentences(text))
        return
    paths = [path]
    if files.exists(f"{path}/{MANIFEST}"):
        found = document_files(path, read_manifest(path), [language] if language else [])
        if not language and len(found) > 1:
            raise UsageError(f"{path} holds {len(found)} languages: choose one with --language.")
        paths = [name for names in found.values() for name in names]
    elif files.filesystem(path).isdir(path):
        paths = list(files.find(path, ".parquet"))
    yield from (sentence for name in paths for _, text, _ in read_sentences(name) for sentence in split_sentences(text))
