"""Splits text into sentences by punctuation and letter case alone, so that it works for any language."""

import unicodedata

import regex
import xxhash

MAX_CHARACTERS = 1000

_CLOSERS = r"""[\p{Pe}\p{Pf}\p{Pi}"']*"""
_OPENERS = r"""[\p{Ps}\p{Pi}\p{Pf}\p{Pd}"'¿¡ ]*"""
# A short word before a full stop is often an initial, an ordinal or a title: "J. Wićaz", "3. Mai", "Dr. Nowak".
_ABBREVIATION = (
    r"(?<![\p{L}\p{M}\p{N}])(?:\p{L}|\p{N}{1,2}|\p{Lu}\p{Ll}|Mrs|Prof|Sra|[IVX]{2,4}|[b-df-hj-np-tv-xz]{2,4})"
)
_END = regex.compile(
    rf"""
      (?: (?<!{_ABBREVIATION}) \. | [!?…] | \.\.\. ) {_CLOSERS} (?:\ [»”](?=\ ))?
      (?=\ (?!{_OPENERS}\p{{Ll}}(?<!\p{{Georgian}})) (?![»”]\ ))
    | (?: (?![.!?．])[\p{{Sentence_Terminal}}།༎។៕] | ፡፡ ) [\p{{Sentence_Terminal}}།\p{{Pe}}\p{{Pf}}]*
    | (?<=[\p{{Han}}\p{{Hiragana}}\p{{Katakana}}]) [!?．]+ [\p{{Pe}}\p{{Pf}}]*
    | (?<=\p{{Greek}}) ; (?=\ \p{{Lu}})
    | (?<=[\p{{Thai}}\p{{Lao}}]{{20}}(?<![ๆໆ])) (?=\ [\p{{Thai}}\p{{Lao}}]{{12}})  # a space ends a sentence here
    """,
    regex.VERBOSE,
)
_LETTER = regex.compile(r"\p{L}")


def tidy(sentence: str) -> str:
    """One spelling of spaces and accents, so that equal sentences are equal strings."""
    return unicodedata.normalize("NFC", " ".join(sentence.split()))


def sentence_key(sentence: str) -> int:
    """A 63-bit name for a sentence, whatever its spacing."""
    return xxhash.xxh3_64_intdigest(tidy(sentence).encode()) >> 1


def split_sentences(text: str) -> list[str]:
    """The sentences of `text`, tidied. None runs over a line's end, and only spaces are lost."""
    sentences: list[str] = []
    for line in map(tidy, text.splitlines()):
        ends = [match.end() for match in _END.finditer(line)]
        parts = (line[start:end].strip() for start, end in zip([0, *ends], [*ends, len(line)], strict=True))
        sentences += filter(None, parts)
    return sentences


def is_text(sentence: str) -> bool:
    """Whether a sentence is worth translating: not numbers, symbols or an address, nor a whole page on one line."""
    if len(sentence) > MAX_CHARACTERS or (" " not in sentence and ("://" in sentence or "@" in sentence)):
        return False
    return len(_LETTER.findall(sentence)) >= max(2, (len(sentence) - sentence.count(" ")) / 3)
