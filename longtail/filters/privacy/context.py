"""What the words around a number say about it."""

import re

CURRENCY = r"[$€£¥₹₦₽₴]"
BEFORE_OTHER_NUMBER = re.compile(
    rf"(?:{CURRENCY}|\b(?:is[bs]n\S*|doi|ean|iban|[A-Z]{{2}}\d\d[\d ]*))[\s:]*$", re.IGNORECASE
)
AFTER_AMOUNT = re.compile(rf"[,.]\d{{1,2}}(?!\d)| ?(?:{CURRENCY}|[%°元円]|(?:EUR|USD|GBP|CHF|zł|Kč|руб|грн|kr|km)\b)")


def before(match: re.Match[str]) -> str:
    return match.string[max(match.start() - 32, 0) : match.start()]


def is_amount(match: re.Match[str]) -> bool:
    """A price or a measure, or the number of a book or an account."""
    return bool(BEFORE_OTHER_NUMBER.search(before(match)) or AFTER_AMOUNT.match(match.string, match.end()))
