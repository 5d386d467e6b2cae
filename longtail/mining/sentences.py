"""Splits text into sentences by punctuation and letter case alone, so that it works for any language."""

import unicodedata
from collections.abc import Sequence

import regex
import xxhash

MAX_CHARACTERS = 1000

_CLOSERS = r"""[\p{Pe}\p{Pf}\p{Pi}"']*"""
_OPENERS = r"""[\p{Ps}\p{Pi}\p{Pf}\p{Pd}"'¿¡ ]*"""
# A short word before a full stop is often an initial, an ordinal or a title: "J. Wićaz", "3. Mai", "Dr. Nowak".
_ABBREVIATION = (
    r"(?<![\p{L}\p{M}\p{N}]|\p{Ll}{4}\.)"  # but not the ending of "master.cf"
    r"(?:\p{L}|\p{N}{1,2}|\p{Lu}\p{Ll}|Mrs|Prof|Sra|[IVX]{2,4}|[b-df-hj-np-tv-xz]{2,4})"
)
_ANY_END = regex.compile(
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
_INSET = regex.compile(
    r"""
      [(（] [^()（）]{1,300}? (?=[^\w\s]{0,4}[)）])  # an aside
    | [。！？!?] [」』] (?=[とっはをがのに])  # a particle goes on after a quotation
    """,
    regex.VERBOSE,
)
_END = regex.compile(f"(?:{_INSET.pattern}) (*SKIP)(*FAIL) | {_ANY_END.pattern}", regex.VERBOSE)
_WITHIN_PILED_MARKS = regex.compile(r"(\p{M}{64})")  # normalising a run takes the square of its length
_FULL_WIDTH_END = regex.compile(r"[。！？．][\p{Pe}\p{Pf}]{0,3}$")
# Addresses, paths, file names and identifiers are in no language.
_TECHNICAL = regex.compile(  # the mark comes first, since that is quick to scan for
    r"[:/_.@] (?: (?<=:)// | (?<=/)\w+/ | (?<=\w_)\w | (?<=\w\w[.@])[a-z]{2} )", regex.VERBOSE
)
_ASCII_RUN = regex.compile(r"[!-~]{4,}")
_LETTER, _WORD = regex.compile(r"\p{L}"), regex.compile(r"\p{Han}|[\p{L}\p{M}]{2,8}")


def tidy(sentence: str) -> str:
    """One spelling of spaces and accents, so that equal sentences are equal strings."""
    text = " ".join(sentence.split())
    pieces = _WITHIN_PILED_MARKS.split(text) if len(text) > MAX_CHARACTERS else [text]
    return "".join([unicodedata.normalize("NFC", piece) for piece in pieces])


def sentence_key(sentence: str) -> int:
    """A 63-bit name for a sentence, whatever its spacing."""
    return xxhash.xxh3_64_intdigest(tidy(sentence).encode()) >> 1


def split_sentences(text: str) -> list[str]:
    """The sentences of `text`, tidied. None runs over a line's end, and only spaces are lost."""
    return [sentence for line in text.splitlines() for sentence in _cut(tidy(line), _END)]


def inner_sentences(sentence: str) -> list[str]:
    """The parts of a sentence, if it is also cut within its asides and quotations."""
    return _cut(sentence, _ANY_END) if _INSET.search(sentence) else []


def _cut(line: str, pattern: regex.Pattern[str]) -> list[str]:
    ends = [match.end() for match in pattern.finditer(line)]
    parts = (line[start:end].strip() for start, end in zip([0, *ends], [*ends, len(line)], strict=True))
    return list(filter(None, parts))


def join_sentences(sentences: Sequence[str]) -> str:
    """Chinese and Japanese put no space after a sentence."""
    return "".join([text if _FULL_WIDTH_END.search(text) else f"{text} " for text in sentences[:-1]]) + sentences[-1]


def is_text(sentence: str) -> bool:
    """Whether a sentence is worth translating: not numbers, symbols, an address or a command, nor a whole page."""
    if len(sentence) > MAX_CHARACTERS:
        return False
    if _TECHNICAL.search(sentence):
        prose = _ASCII_RUN.sub(lambda run: " " if _TECHNICAL.search(run[0]) else run[0], sentence)
        if 2 * len(prose) < len(sentence) and len(_WORD.findall(prose)) < 3:
            return False
    enough = max(2, (len(sentence) - sentence.count(" ")) / 3)
    # The first test is quicker, and the second knows the newest scripts.
    return sum(map(str.isalpha, sentence)) >= enough or len(_LETTER.findall(sentence)) >= enough
