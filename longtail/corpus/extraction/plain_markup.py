"""Lets plain markup pass through the parser as text, which costs a fraction of an element for each tag.

Most of a page is plain: each element ends with its own end tag, and stands where HTML allows it. The parser would
write those tags out as it read them. So their angle brackets are disguised as control characters, and it only decodes
the text between them. Whatever may need mending is left to the parser.
"""

import numpy as np

from longtail.corpus.extraction.markup import (
    BLOCK,
    CELL,
    FOREIGN,
    FRESH_START,
    HEADLINE,
    ITEM,
    LASTING,
    LINE_BREAK,
    LIST,
    OWN_RULES,
    TAG_SLOTS,
    VOID,
    name_key,
)
from longtail.kernels import find_byte, kernel, unsigned

TAG = np.dtype([("name", np.int64), ("layout", np.int32), ("start", np.int32), ("end", np.int32)], align=True)

_OPEN, _CLOSE, _HARMLESS = 1, 2, 3  # control characters, which no extracted text keeps
_LT, _GT, _SLASH, _AMPERSAND, _HASH, _X, _ZERO = b"<>/&#x0"
_PARAGRAPH, _LINK, _BUTTON, _TABLE = map(name_key, ("p", "a", "button", "table"))


@kernel
def disguise(html: np.ndarray, tags: np.ndarray) -> None:
    """Change `html` in place. A `TAG` has the positions of its two brackets."""
    _replace_lookalikes(html)
    ends, at = _plain_ends(html, tags), 0
    while at < len(tags):
        for inner in range(at + 1, ends[at]):
            tag = tags[unsigned(inner)]
            html[unsigned(tag.start)], html[unsigned(tag.end)] = _OPEN, _CLOSE
        at = max(ends[at], at + 1)


@kernel
def reveal(html: np.ndarray) -> tuple[np.ndarray, int]:
    """What the parser wrote, with all its tags, and their number."""
    revealed, count = np.empty(len(html), np.uint8), np.int32(0)
    for at in range(len(html)):
        byte = np.uint8(_LT) if html[at] == _OPEN else np.uint8(_GT) if html[at] == _CLOSE else html[at]
        revealed[at], count = byte, np.int32(count + (byte == _LT))
    return revealed, int(count)


@kernel
def _plain_ends(html: np.ndarray, tags: np.ndarray) -> np.ndarray:
    """For each start tag whose content may be disguised, the place of its end tag. For the others, 0."""
    ends, stack = np.zeros(len(tags), np.int32), np.empty(len(tags), np.int32)  # of open elements that are plain so far
    unclosed = np.zeros(TAG_SLOTS, np.int32)  # lasting elements, by name
    depth = lasting = tables = 0
    in_paragraph = False
    for at in range(len(tags)):
        tag, parent = tags[at], tags[unsigned(stack[depth - 1] if depth else at)]
        is_end, is_unusual, ends_its_like = html[unsigned(tag.start + 1)] == _SLASH, _is_unusual(html, tag), False
        if tag.name == _TABLE:
            tables = max(tables - 1, 0) if is_end else tables + 1
        if tag.layout & LASTING:
            slot = unsigned(tag.name + tables) % unsigned(TAG_SLOTS)  # no end tag reaches out of a table
            ends_its_like = unclosed[slot] > 0 and tag.name in (_LINK, _BUTTON)
            change = -min(unclosed[slot], 1) if is_end else 1
            unclosed[slot], lasting = unclosed[slot] + change, lasting + change
        if is_end and depth and parent.name == tag.name and not is_unusual:
            depth, in_paragraph = depth - 1, in_paragraph and tag.name != _PARAGRAPH
            if tag.layout & FRESH_START and not lasting and (tables or not tag.layout & CELL):
                ends[unsigned(stack[depth])] = at
            continue
        if is_end or is_unusual or ends_its_like or _needs_parser(tag, parent, in_paragraph):
            depth, in_paragraph = 0, False
        if not (is_end or is_unusual or tag.layout & VOID):
            stack[unsigned(depth)], depth, in_paragraph = at, depth + 1, in_paragraph or tag.name == _PARAGRAPH
    return ends


@kernel
def _needs_parser(tag: np.record, parent: np.record, in_paragraph: bool) -> bool:
    """Whether the parser might do more with a start tag than open its element."""
    is_stray_item = tag.layout & ITEM and tag.name != _PARAGRAPH and not parent.layout & LIST
    ends_paragraph = in_paragraph and tag.layout & (BLOCK | LINE_BREAK) == BLOCK
    ends_parent = parent.layout & FOREIGN or tag.layout & parent.layout & HEADLINE
    return bool(tag.layout & OWN_RULES or is_stray_item or ends_paragraph or ends_parent)


@kernel
def _is_unusual(html: np.ndarray, tag: np.record) -> bool:
    """Whether it ends in `/>`, or has a name that would not pass as text, such as `b<i`. No known name is such."""
    is_unusual = html[unsigned(tag.end - 1)] == _SLASH
    for at in range(tag.start + 1, tag.start if tag.layout else tag.end):
        is_unusual |= html[unsigned(at)] == _AMPERSAND or html[unsigned(at)] == _LT
    return bool(is_unusual)


@kernel
def _replace_lookalikes(html: np.ndarray) -> None:
    """A page's own control characters must not come back as brackets, whether it has them as bytes or by number."""
    for at in range(len(html)):
        html[at] = np.uint8(_HARMLESS) if html[at] == _OPEN or html[at] == _CLOSE else html[at]
    at = find_byte(html, 1, _HASH)
    while at < len(html) - 1:
        is_hex = html[at + 1] | 32 == _X
        digit = min(at + 1 + is_hex, len(html) - 1)
        while digit < len(html) - 1 and html[digit] == _ZERO:
            digit += 1
        following = html[digit + 1] if digit < len(html) - 1 else 0
        goes_on = 48 <= following <= 57 or (is_hex and 97 <= following | 32 <= 102)
        if html[at - 1] == _AMPERSAND and html[digit] - _ZERO in (_OPEN, _CLOSE) and not goes_on:
            html[digit] = _ZERO + _HARMLESS
        at = find_byte(html, at + 1, _HASH)
