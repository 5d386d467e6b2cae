"""Whether a dot ends a sentence, or belongs to an abbreviation, an initial or an ordinal."""

from dataclasses import dataclass

import regex

from longtail.mining.sentences import spelling, words
from longtail.mining.sentences.usage import Usage

# Languages whose ordinals have a dot and often come before a capital, by CLD2's codes.
_VERB_LAST = {"tr", "az", "hu", "eu"}  # so a sentence hardly ever ends in a number
_CAPITAL_NOUNS = {"de", "lb"}

_LAST_WORD = regex.compile(
    r"""(?r)
      (?<![\p{L}\p{M}./]) (?: (?:\p{L}\p{M}{0,2}){1,3} \.-? ){1,6} (?:\p{L}\p{M}{0,2}){1,3}  # "U.S", but not "main.cf"
    | (?<=\b\p{L}{1,4}) \p{Lu}\p{Ll}{1,3}  # the title in Zulu "uDkt"
    | [\p{L}\p{M}\p{N}\u200c\u200d]*
    """,
    regex.VERBOSE,
)
_ORDINAL = regex.compile(r"\d{1,3}|(?=..)X{0,3}(?:IX|IV|V?I{0,3})")
_LIST_NUMBER = regex.compile(r"\W{0,3}(?:\d{1,3}(?:\.\d{1,3})*|[IVX]{1,5}|(?!\p{Hangul}{2})\p{L})")
_HARDLY_ENDS_IN_DOTS = regex.compile(r"[\p{Bengali}\p{Gurmukhi}\p{Oriya}\p{Ethiopic}\p{Armenian}\p{Myanmar}\p{Khmer}]")


@dataclass(slots=True)
class Dot:
    """A dot with a space after it."""

    tokens: list[str]  # the last few of its sentence, up to the dot
    next_word: str
    beyond: str  # the two characters after that
    usage: Usage

    def ends_sentence(self) -> bool:
        word = _LAST_WORD.match(self.tokens[-1])[0]
        if word and _HARDLY_ENDS_IN_DOTS.match(word) and self.usage.has_own_stop:
            return False
        if spelling.is_lower(self.next_word):
            return self._is_surely_whole(word)
        if not word:
            return True
        if self._earlier[-1:] in ("", ":") and _LIST_NUMBER.fullmatch(self.tokens[-1]):
            return False
        if word[-1].isdigit() or _ORDINAL.fullmatch(word):
            return not (self._is_in_date(word) or self._is_ordinal())
        if self.next_word[:1].isdigit():
            return not (self._labels_number(word) or self._may_be_abbreviation(word))
        if word in words.LEADING:
            return False
        if self._is_unit(word):  # a sentence ends in "built in 1990 r. Nowak", and starts with "In 1990 r. Nowak"
            return (len(self.tokens) > 3 and not self._next_has_dot) or self._next_starts_sentence()
        if word in words.CLOSING and not self._is_local_abbreviation(word):
            return True
        return not self._may_be_abbreviation(word) or self._next_starts_sentence()

    @property
    def _next_has_dot(self) -> bool:
        return self.beyond.startswith(".")

    @property
    def _earlier(self) -> str:
        """The token before the one that has the dot."""
        return self.tokens[-2] if len(self.tokens) > 1 else ""

    def _is_surely_whole(self, word: str) -> bool:
        """Then the dot ends a sentence even before a small letter."""
        if word in words.LISTED or len(word) < 2 or not word.isalpha():
            return False
        return spelling.is_unabridged(word) or (
            word.islower() and spelling.has_vowel(word) and self.usage.is_word(word)
        )

    def _may_be_abbreviation(self, word: str) -> bool:
        if word in words.LEADING or word in words.AMBIGUOUS or "." in word:
            return True
        if len(word) > spelling.LONGEST_ABBREVIATION:
            return False
        if not spelling.writes_vowels(word):
            is_initial = spelling.is_caseless_initial(word) and word not in words.VERBS
            return is_initial or (word not in words.VERBS and self.usage.is_abbreviated(word))
        if self.tokens[-1].removesuffix(word).lstrip("\"'‘’“„«([-–—"):  # "John's", "km/h", "°C", "Super-G"
            return False
        if len(word) == 1:
            is_lone_consonant = not spelling.has_vowel(word) and not self.usage.is_word(word)
            return word.isupper() or is_lone_consonant or self._next_has_dot or self._earlier.endswith(".")
        if word.isupper():
            return False
        if self._is_local_abbreviation(word) or (self.usage.is_abbreviated(word) and spelling.ends_in_consonant(word)):
            return True
        if not spelling.has_vowel(word):
            return len(word) <= 4 and not self.usage.is_word(word)
        return word.istitle() and len(word) <= 5 and self._may_be_title(word)

    def _may_be_title(self, word: str) -> bool:
        """A short word that opens its sentence is more often a title than all of that sentence."""
        is_short = len(word) <= (4 if len(self.tokens) == 1 and not self._next_has_dot else 2)
        if is_short and spelling.ends_in_consonant(word) and not self.usage.is_word(word):
            return True
        return self.usage.is_title(word)

    def _is_local_abbreviation(self, word: str) -> bool:
        return word in words.IN_SOME_LANGUAGE and word in words.BY_LANGUAGE.get(self.usage.language, ())

    def _labels_number(self, word: str) -> bool:
        """Whether the word is like "Abs" in "Abs. 3"."""
        if word in words.BEFORE_NUMBERS or word in words.CLOSING:
            return True
        is_short = len(word) <= (4 if word.istitle() else 3) and not word.isupper()
        # A number with a capital after it is that of a verse, and starts a sentence.
        is_small_number = self.next_word.isdigit() and len(self.next_word) < 4 and not self.beyond.isupper()
        return is_short and is_small_number and spelling.ends_in_consonant(word) and not self.usage.is_word(word)

    def _is_unit(self, word: str) -> bool:
        """Whether the word is like "km" in "5 km" or "в" in "XIX в"."""
        is_after_number = self._earlier[-1:].isdigit() or bool(_ORDINAL.fullmatch(self._earlier))
        is_short = len(word) <= 3 and not word[0].isupper()
        return is_after_number and is_short and word not in words.VERBS and word not in words.AMBIGUOUS

    def _is_in_date(self, number: str) -> bool:
        """As in "3. 5. 2020"."""
        return number.isdigit() and self.next_word.isdigit() and (self._next_has_dot or self._earlier.endswith("."))

    def _is_ordinal(self) -> bool:
        if not _ORDINAL.fullmatch(self.tokens[-1].lstrip("(„“\"'»«")) or self._next_starts_sentence():
            return False
        if self.next_word in words.AFTER_ORDINALS or self._earlier.lower() in words.BEFORE_ORDINALS:
            return True
        if self.usage.language in _VERB_LAST:
            return True
        is_score = len(self.tokens) > 2 and self.tokens[-3].isdigit()  # "3 zu 1"
        may_lead_noun = (self._earlier.isalpha() and self._earlier.islower()) or self._earlier in words.STARTERS
        return self.usage.language in _CAPITAL_NOUNS and may_lead_noun and not is_score

    def _next_starts_sentence(self) -> bool:
        """Whether the next word owes its capital to its place, and is no name."""
        word, is_after_initial = self.next_word, self.tokens[-1][-1].isupper() and "." not in self.tokens[-1]
        if self._next_has_dot or not word.istitle() or (is_after_initial and word in words.NAME_PARTICLES):
            return False
        return word in words.STARTERS or (len(word) <= 3 and self.usage.is_word(word.lower()))
