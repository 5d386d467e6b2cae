"""Turns text in a standard language into something like a dialect, word by word."""

from collections.abc import Iterable
from random import Random

from longtail.training.translation.words import Phrase, occurrences, phrase


class Lexicon:
    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        self._options: dict[Phrase, list[str]] = {}
        for word, other in pairs:
            self._options.setdefault(phrase(word), []).append(other)
        self._longest = max(map(len, self._options), default=0)

    def substitute(self, text: str, share: float, seed: int) -> str:
        """Capitals carry over. Of several entries for a word, one is drawn."""
        random, parts, done = Random(f"{seed} {text!a}"), [], 0
        for start, end, found in occurrences(text, self._options, self._longest):
            if random.random() < share:
                parts += [text[done:start], _cased_like(text[start:end], random.choice(self._options[found]))]
                done = end
        return "".join([*parts, text[done:]])


def _cased_like(old: str, new: str) -> str:
    if old.isupper() and len(old) > 1:
        return new.upper()
    return new[:1].title() + new[1:] if old[0].isupper() else new
