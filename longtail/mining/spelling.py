"""Evens out spellings that say nothing about meaning. Published pairs keep their own spelling."""

import unicodedata
from collections.abc import Callable, Sequence

import regex

_LATIN, _CYRILLIC = "aceopxyABCEHKMOPTXYçÇÿŸ", "асеорхуАВСЕНКМОРТХУҫҪӳӲ"
_TO_CYRILLIC = str.maketrans(_LATIN + "ăĂĕĔëËöÖäÄǎǍěĚ", _CYRILLIC + "ӑӐӗӖёЁӧӦӓӒӑӐӗӖ")
_TO_LATIN = {cyrillic: latin for latin, cyrillic in reversed(_TO_CYRILLIC.items())}
_CYRILLIC_LETTER = regex.compile(r"\p{Cyrillic}")
_WORD_WITH_LATIN = regex.compile(r"\b\p{Cyrillic}*+\p{Latin}\w*")


def fold_look_alikes(sentence: str) -> str:
    """Chuvash, Mari and others are often typed with Latin letters in place of those that a keyboard lacks."""

    def fold(match: regex.Match[str]) -> str:
        word, folded = match[0], match[0].translate(_TO_CYRILLIC)
        return folded if not word.isascii() and not _WORD_WITH_LATIN.search(folded) else word

    return _WORD_WITH_LATIN.sub(fold, sentence) if _CYRILLIC_LETTER.search(sentence) else sentence


def respell(sentences: Sequence[str], knows: Callable[[str], bool]) -> list[str]:
    """Replace letters that an encoder lacks by a look-alike or a plain form, since each costs it a whole word."""
    sentences = [fold_look_alikes(sentence) for sentence in sentences]
    table = {}
    for letter in set().union(*sentences):
        if not letter.isascii() and not knows(letter):
            plain = unicodedata.normalize("NFKD", letter)[0]
            table[ord(letter)] = next(filter(knows, (letter.translate(_TO_LATIN), plain, letter.lower())), letter)
    return [sentence.translate(table) for sentence in sentences]
