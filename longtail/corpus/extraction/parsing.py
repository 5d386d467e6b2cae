"""Parse a page as a browser would, unless it is nested so deeply that this would take minutes."""

import re

import numpy as np
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from longtail.corpus.extraction.limits import MAX_DEPTH
from longtail.kernels import kernel

_XHTML = re.compile(rb"<\?xml|xhtml", re.IGNORECASE)
# An HTML parser takes these for start tags, and the rest of the page for their content.
_SELF_CLOSED = re.compile(rb"<(script|title|style|textarea|iframe|select|noscript|object|a)((?:\s[^<>]*)?)/>")


def _keys(names: str) -> tuple[int, ...]:
    """Tag names as `_nests_deeper` packs them: the last seven letters."""
    return tuple(int.from_bytes(name.encode()[-7:]) for name in names.split())


_RAW = _keys("script style textarea title xmp iframe noembed noframes")
_FLAT = _keys(  # void, or closed by the next of their kind
    "area base br col embed frame hr img input link meta param source track wbr a body button caption colgroup "
    "form h1 h2 h3 h4 h5 h6 head html nobr optgroup option rp rt select tbody tfoot thead"
)
_ITEMS = _keys("dd dt li p td th tr")  # these end the previous one, and all that it left open
_LISTS = _keys("dl ol table ul")
_LT, _GT, _SLASH, _DASH, _BANG = b"<>/-!"


def parse(html: bytes) -> LexborHTMLParser:
    if _XHTML.search(html, 0, 1024):
        html = _SELF_CLOSED.sub(rb"<\1\2></\1>", html)
    return LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)


def is_too_deep(html: bytes, limit: int = MAX_DEPTH) -> bool:
    """Whether over `limit` elements are open at once. Parsing takes time in the square of that number."""
    content = np.frombuffer(html, np.uint8)
    return bool(np.count_nonzero(content == _LT) > limit) and _nests_deeper(content, limit)


@kernel
def _nests_deeper(html: np.ndarray, limit: int) -> bool:
    """Match start tags with end tags. Where HTML's rules would need a tree, this errs towards less depth."""
    stack, depth, raw, at = np.zeros(limit + 1, np.int64), 0, 0, 0
    while at < len(html) - 3:
        at += 1
        if html[at - 1] != _LT:
            continue
        if not raw and html[at] == _BANG and html[at + 1] == _DASH:
            while at < len(html) and not (html[at] == _GT and html[at - 1] == _DASH):
                at += 1
            continue
        closing, tag = html[at] == _SLASH, 0
        at += closing
        if not 97 <= html[at] | 32 <= 122:
            continue
        while at < len(html) and html[at] > 32 and html[at] != _GT and html[at] != _SLASH and html[at] != _LT:
            tag, at = (tag << 8 | html[at] | 32) & 0xFFFFFFFFFFFFFF, at + 1
        if raw:
            raw = 0 if closing and tag == raw else raw
            continue
        while at < len(html) and html[at] != _GT:
            at += 1
        if closing or tag in _ITEMS:
            for level in range(depth - 1, max(depth - 32, 0) - 1, -1):
                if stack[level] == tag:
                    depth = level
                    break
                if not closing and stack[level] in _LISTS:
                    break
        if closing or html[at - 1] == _SLASH or tag in _FLAT:
            continue
        if tag in _RAW:
            raw = tag
            continue
        stack[depth], depth = tag, depth + 1
        if depth > limit:
            return True
    return False
