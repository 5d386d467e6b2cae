"""Spares the parser the markup that needs no mending.

Most of a page is plain: each element ends with its own end tag, and stands where HTML allows it. The parser would
write that out as it read it. So it gets a comment in its place, which says where the markup lies. Whatever may need
mending or decoding is left to the parser.
"""

import numpy as np

from longtail.corpus.extraction.markup import (
    BLOCK,
    CELL,
    FRESH_START,
    H1_TO_H6,
    ITEM,
    LASTING,
    LINE_BREAK,
    LIST,
    OWN_RULES,
    SVG,
    TAG_SLOTS,
    VOID,
    name_key,
)
from longtail.kernels import copy_bytes, find_byte, kernel, unsigned, write_bytes

# A tag lies from `start` up to `end`.
TAG = np.dtype([("name", np.int64), ("layout", np.int32), ("start", np.int32), ("end", np.int32)], align=True)

_LT, _SLASH, _BANG, _AMPERSAND, _FIRST_DIGIT = b"</!&A"
_LATIN_1_SIGN = 0xC2  # the first byte of a no-break space, which the parser writes as an entity
_COMMENT, _END_COMMENT, _DIGITS = tuple(b"<!--"), tuple(b"-->"), 6  # of five bits each, in a position
_COMMENT_BYTES = len(_COMMENT) + 2 * _DIGITS + len(_END_COMMENT)
_PARAGRAPH, _LINK, _BUTTON, _TABLE = map(name_key, ("p", "a", "button", "table"))


@kernel
def leave_out(html: np.ndarray, tags: np.ndarray) -> np.ndarray:
    """`html`, which has no comments of its own, with one in place of each plain stretch."""
    ends, out = _plain_ends(html, tags), np.empty(len(html) + _COMMENT_BYTES * len(tags), np.uint8)
    size = done = at = 0
    entity = sign = -1  # the next of each
    while at < len(tags):
        if ends[at]:
            size, done = copy_bytes(html, done, tags[at].end, out, size), tags[at].end
            for inner in range(at, ends[at]):
                start, end = tags[unsigned(inner)].end, tags[unsigned(inner + 1)].start  # of the text after it
                entity = entity if entity >= start else find_byte(html, start, _AMPERSAND)
                sign = sign if sign >= start else find_byte(html, start, _LATIN_1_SIGN)
                if min(entity, sign) < end:
                    size, done = copy_bytes(html, start, end, out, _write_comment(done, start, out, size)), end
            size, done = _write_comment(done, tags[ends[at]].start, out, size), tags[ends[at]].start
        at = max(ends[at], at + 1)
    return out[: copy_bytes(html, done, len(html), out, size)]


@kernel
def put_back(parsed: np.ndarray, html: np.ndarray) -> np.ndarray:
    """What the parser wrote, with the stretches of `html` in place of their comments."""
    out, room = np.empty(len(parsed) + len(html), np.uint8), len(html)
    size, done, at = 0, 0, find_byte(parsed, 1, _BANG)
    while at - 1 + _COMMENT_BYTES <= len(parsed):
        if parsed[at - 1] == _LT:
            digits = at - 1 + len(_COMMENT)
            start, end = _read_position(parsed, digits), _read_position(parsed, digits + _DIGITS)
            length = min(max(end - start, 0), room)  # whatever a hostile page may have smuggled in
            size = copy_bytes(html, start, start + length, out, copy_bytes(parsed, done, at - 1, out, size))
            done, room = at - 1 + _COMMENT_BYTES, room - length
        at = find_byte(parsed, max(at + 1, done), _BANG)
    return out[: copy_bytes(parsed, done, len(parsed), out, size)]


@kernel
def _write_comment(start: int, end: int, out: np.ndarray, size: int) -> int:
    if start == end:
        return size
    size = write_bytes(_COMMENT, out, size)
    for position in (np.int64(start), np.int64(end)):
        for digit in range(_DIGITS):
            out[size], size = _FIRST_DIGIT + (position >> 5 * digit & 31), size + 1
    return write_bytes(_END_COMMENT, out, size)


@kernel
def _read_position(parsed: np.ndarray, at: int) -> int:
    position = 0
    for digit in range(_DIGITS):
        position |= (parsed[at + digit] - _FIRST_DIGIT & 31) << 5 * digit
    return position


@kernel
def _plain_ends(html: np.ndarray, tags: np.ndarray) -> np.ndarray:
    """For each start tag whose content is plain, the place of its end tag. For the others, 0.

    The stack has the open elements that are plain so far. A tag that needs the parser empties it.
    """
    ends, stack = np.zeros(len(tags), np.int32), np.empty(len(tags), np.int32)
    unclosed = np.zeros(TAG_SLOTS, np.int32)  # lasting elements, by name: an open `<b>` runs on into later blocks
    depth = lasting = tables = 0
    in_paragraph = False
    for at in range(len(tags)):
        tag, parent = tags[at], tags[unsigned(stack[depth - 1] if depth else at)]
        is_end, is_nested_link = html[unsigned(tag.start + 1)] == _SLASH, False
        is_self_closed = html[unsigned(tag.end - 2)] == _SLASH and not tag.layout & VOID
        if tag.name == _TABLE:
            tables = max(tables - 1, 0) if is_end else tables + 1
        if tag.layout & LASTING:
            slot = unsigned(tag.name + (tables << 32)) % unsigned(TAG_SLOTS)  # no end tag reaches out of a table
            is_nested_link = unclosed[slot] > 0 and tag.name in (_LINK, _BUTTON)  # the parser ends the outer one
            change = -min(unclosed[slot], 1) if is_end else 1
            unclosed[slot], lasting = unclosed[slot] + change, lasting + change
        if is_end and depth and parent.name == tag.name and not is_self_closed:
            depth, in_paragraph = depth - 1, in_paragraph and tag.name != _PARAGRAPH
            if tag.layout & FRESH_START and not lasting and (tables or not tag.layout & CELL):
                ends[unsigned(stack[depth])] = at
            continue
        if is_end or is_self_closed or is_nested_link or _needs_parser(tag, parent, in_paragraph):
            depth, in_paragraph = 0, False
        if not (is_end or is_self_closed or tag.layout & VOID):
            stack[unsigned(depth)], depth, in_paragraph = at, depth + 1, in_paragraph or tag.name == _PARAGRAPH
    return ends


@kernel
def _needs_parser(tag: np.record, parent: np.record, in_paragraph: bool) -> bool:
    """Whether the parser might do more with a start tag than open its element."""
    is_stray_item = tag.layout & ITEM and tag.name != _PARAGRAPH and not parent.layout & LIST
    ends_paragraph = in_paragraph and tag.layout & (BLOCK | LINE_BREAK) == BLOCK
    may_end_parent = parent.layout & SVG or tag.layout & parent.layout & H1_TO_H6
    return bool(tag.layout & OWN_RULES or is_stray_item or ends_paragraph or may_end_parent)
