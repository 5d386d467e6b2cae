"""Translation models drop whatever follows the first sentence or two, so texts go through them in pieces."""

import textwrap
from collections.abc import Callable, Sequence

from longtail.mining.sentences import split_sentences

Translate = Callable[[Sequence[str]], list[str]]
MOST_CHARACTERS = 400


def in_pieces(texts: Sequence[str], translate: Translate) -> list[str]:
    """Lines stay lines. A piece without letters stays as it is, and a text with a failed piece comes back empty."""
    split = [[_pieces(line) for line in text.splitlines()] for text in texts]
    pieces = {piece: piece for lines in split for line in lines for piece in line}
    wanted = [piece for piece in pieces if any(map(str.isalpha, piece))]
    pieces |= zip(wanted, (" ".join(text.split()) for text in translate(wanted)), strict=True)
    whole = [all(pieces[piece] for line in lines for piece in line) for lines in split]
    joined = ["\n".join(" ".join(map(pieces.__getitem__, line)) for line in lines) for lines in split]
    return [text if is_whole else "" for text, is_whole in zip(joined, whole, strict=True)]


def _pieces(line: str) -> list[str]:
    sentences = split_sentences(line)
    return [part for sentence in sentences for part in textwrap.wrap(sentence, MOST_CHARACTERS, break_on_hyphens=False)]
