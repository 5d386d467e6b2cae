"""E-mail addresses, also those written to fool a harvester."""

import re

# Thai, Lao, Tibetan, Burmese, Khmer and CJK text may touch an address without a space.
_UNSPACED = r"\u0e00-\u109f\u1780-\u17ff\u2e80-\ud7af\uff00-\uffef"
_MARKS = r"\u0300-\u036f\u0900-\u0963\u0980-\u0dff\u200b-\u200f"  # \w leaves out tone marks and Indic vowel signs
_LETTER = rf"(?:[^\W{_UNSPACED}]|[{_MARKS}])"
_AT = r"(?:[@＠]|%40(?=[a-z]{2})| ?[\[({] ?(?i:at|@) ?[\])}] ?| @ (?=[a-z0-9-]+\.[a-z]))"
_DOT = r"(?:[.．]| ?[\[({] ?(?i:dot|punkt|\.) ?[\])}] ?)"
_TOP_LEVEL = r"(?!(?i:png|jpe?g|gif|svg|webp)\b)(?:xn--[a-z0-9]+|[A-Za-z]{2,24}|[\u0370-\u0963\u0980-\u0dff]{2,12})"

AT = re.compile(_AT)
EMAIL = re.compile(
    rf"(?<!{_LETTER}){_LETTER}(?:{_LETTER}|[.+-]|'(?=[a-z])){{0,63}}+{_AT}"
    rf"(?:(?:{_LETTER}|-){{1,63}}+{_DOT}){{1,8}}{_TOP_LEVEL}"
    r"|[\u4e00-\u9fff]{1,8}@[\u4e00-\u9fff]{1,12}[.。](?:中国|中國|公司|网络|台灣|香港)"
)


def mask_emails(text: str, mask: str) -> str:
    return EMAIL.sub(mask, text) if AT.search(text) else text
