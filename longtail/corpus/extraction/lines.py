"""The form of all extracted text."""

import re
import unicodedata
from functools import partial

# Controls that don't break lines, soft hyphens, byte order marks and non-characters. Joiners and direction marks stay.
_UNPRINTED = re.compile("[\x00-\x08\x0e-\x1b\x1f\x7f-\x84\x86-\x9f\xad\ud800-\udfff\ufeff\ufffe\uffff]")
_LONG_LINE, _MARKS = 2000, re.compile(r"(?<=[^\w\x00-\u02ff])([^\w\x00-\u02ff]{64})")
_BLANK = re.compile(r"[\s\u200b-\u200f\u2060]*")
_nfc = partial(unicodedata.normalize, "NFC")


def clean_lines(text: str) -> str:
    """NFC lines joined by newlines, without empty lines, trailing spaces or control characters."""
    lines = ((line if line.isprintable() else _printed(line)).rstrip() for line in text.splitlines())
    return "\n".join([_nfc(line) if len(line) < _LONG_LINE else _nfc_in_pieces(line) for line in lines if line])


def _nfc_in_pieces(line: str) -> str:
    """Long runs of marks are cut, since normalising one takes time in the square of its length."""
    return "".join(map(_nfc, _MARKS.split(line)))


def _printed(line: str) -> str:
    line = _UNPRINTED.sub("", line).replace("\t", " ").replace("\xa0", " ")
    return "" if _BLANK.fullmatch(line) else line
