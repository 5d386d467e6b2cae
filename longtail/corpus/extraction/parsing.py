"""Parse a page on a lexbor tree, after slimming it.

Three quarters of a page are scripts, styles and attributes. One pass drops them, which halves the cost of all that
follows, and measures the nesting, since parsing takes time in the square of it.
"""

from collections.abc import Iterator
from functools import reduce

import numpy as np
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from longtail.corpus.extraction import markup
from longtail.corpus.extraction.limits import MAX_DEPTH
from longtail.corpus.extraction.markup import (
    BLOCK,
    CELL,
    CLASSES_AT,
    COLUMNS_AT,
    DECLARING,
    DIGEST_LETTERS,
    DIGEST_ZERO,
    DROPPED,
    EXTRA,
    FLAT,
    FOLD,
    HAS_HREF,
    HIDDEN,
    HIDING_CLASSES,
    ITEM,
    LIST,
    MOST_SPANNED,
    MUTED,
    OWN_RULES,
    PREFORMATTED,
    RAW,
    ROWS_AT,
    SWALLOWING,
    TAG_SLOTS,
    TEX,
    UNSEEN,
    VOID,
    name_key,
)
from longtail.corpus.extraction.plain_markup import TAG, leave_out
from longtail.kernels import copy_bytes, find_byte, kernel, unsigned, write_bytes

_DOCTYPE, _SCRIPT, _NOSCRIPT, _BASE = map(name_key, ("doctype", "script", "noscript", "base"))
_CLASS, _HREF, _HIDDEN, _STYLE, _ROLE, _TYPE = map(name_key, ("class", "href", "hidden", "style", "role", "type"))
_ARIA_HIDDEN, _COLSPAN, _ROWSPAN = map(name_key, ("aria-hidden", "colspan", "rowspan"))
_NAMING = tuple(map(name_key, ("class", "id", "role", "itemprop", "style", "type")))
_HIDING = tuple(reduce(lambda key, byte: key * 31 + byte, name.encode()) for name in HIDING_CLASSES)
_DECLARATIONS = tuple(map(name_key, ("name", "http-equiv", "hreflang")))
_LT, _GT, _SLASH, _SPACE, _QUOTE, _APOSTROPHE, _EQUALS, _DASH, _BANG, _QUESTION = b"<>/ \"'=-!?"
_ESCAPED_LT, _DIGEST, _BODY, _MATH, _END_MATH = map(tuple, (b"&lt;", b' k="', b"<body>", b"<math>", b"</math>"))


class TooDeep(Exception):
    pass


class Tree(LexborHTMLParser):
    slimmed: np.ndarray  # the markup that its comments stand for


def parse(html: bytes, max_depth: int = MAX_DEPTH, every_element: bool = False) -> Tree:
    """The tree of UTF-8 `html`. Elements have a digest in place of their attributes.

    Only `meta`, `link` and `base` keep theirs. They all move into the head, where they are quick to find.
    Plain markup is left out, for `blocks.cut` to put back, unless the tree must have `every_element`.
    """
    head, slim = np.empty(len(html), np.uint8), np.empty(4 * len(html), np.uint8)
    tags, layouts, _, steps, state_hints = markup.tables()
    page, written = np.frombuffer(html, np.uint8), np.empty(len(html) // len("<p>"), TAG)
    head_size, size, count = _slim(page, head, slim, written, max_depth, tags, layouts, steps, state_hints)
    if size < 0:
        raise TooDeep
    body = leave_out(slim[:size], written[: 0 if every_element else count])
    tree = Tree(b"".join([head[:head_size].data, body.data]), options=LexborDocumentOptions.WO_EVENTS)
    tree.slimmed = slim[:size]
    return tree


def in_head(tree: LexborHTMLParser) -> Iterator[LexborNode]:
    return tree.head.iter() if tree.head else iter(())


def title_of(tree: LexborHTMLParser) -> str | None:
    titles = [node for node in in_head(tree) if node.tag == "title"] or tree.tags("title")
    return titles[0].text() if titles else None


@kernel
def _slim(
    html: np.ndarray,
    head: np.ndarray,
    out: np.ndarray,
    written: np.ndarray,
    max_depth: int,
    tags: np.ndarray,
    layouts: np.ndarray,
    steps: np.ndarray,
    state_hints: np.ndarray,
) -> tuple[int, int, int]:
    """Read tags by HTML's tokenizer rules. Return the used sizes of `head`, `out` and `written`, or -1 if too deep."""
    stack, depth, at, head_size, size, count = np.empty((max_depth + 1, 2), np.int64), 0, 0, 0, 0, 0
    blank_from, is_preformatted = -1, False  # where only white space has followed a block's tag
    while at < len(html):
        if html[at] != _LT:
            start, at = at, find_byte(html, at, _LT)
            size = copy_bytes(html, start, at, out, size)
            while blank_from >= 0 and start < at:
                blank_from, start = -1 if html[unsigned(start)] > _SPACE else blank_from, start + 1
            continue
        start, following = at, html[min(at + 1, len(html) - 1)]
        closing = following == _SLASH
        if at + 1 + closing >= len(html):
            break
        if not 97 <= html[at + 1 + closing] | 32 <= 122:
            if closing or following in (_BANG, _QUESTION):
                at = _skip_comment(html, at)
                if following == _BANG and _read_name(html, start + 2, _GT)[1] == _DOCTYPE:
                    head_size = copy_bytes(html, start, at, head, head_size)
            else:
                at, size, blank_from = at + 1, write_bytes(_ESCAPED_LT, out, size), -1
            continue
        name_end, tag = _read_name(html, at + 1 + closing, _LT)
        at, digest, declares, is_tex, self_closed = _read_attributes(html, name_end, steps, state_hints)
        if at > len(html):
            break  # cut off inside a tag
        layout = layouts[tag % TAG_SLOTS] if tags[tag % TAG_SLOTS] == tag else 0
        layout = DROPPED if html[name_end] == _LT else layout  # a name such as `b<i` would later be taken for two tags
        if layout & RAW and not closing and not self_closed:
            content, at = at, _skip_raw_text(html, at, tag)
            if is_tex:
                tag_start, size, blank_from = size, _write_formula(html[content:at], out, size), -1
                count = _record_tag(written, count, tag_start, size, 0, OWN_RULES | VOID)
        if layout & DECLARING and (declares or tag == _BASE):
            head_size = copy_bytes(html, start, at, head, head_size)
        if layout & (RAW | DECLARING | DROPPED) or (layout & SWALLOWING and self_closed):
            continue
        if tag == _NOSCRIPT and not closing:  # in the head, it would spill its text
            tag_start, size, blank_from = size, write_bytes(_BODY, out, size), -1
            count = _record_tag(written, count, tag_start, size, 0, OWN_RULES | VOID)
        is_preformatted = not closing if layout & PREFORMATTED else is_preformatted
        is_boundary = layout & (BLOCK | CELL) == BLOCK and not is_preformatted  # a cell outside a table is ignored
        tag_start = blank_from if is_boundary and blank_from >= 0 else size
        size = copy_bytes(html, start, name_end, out, tag_start)
        if digest and not closing and not layout & VOID:
            size = write_bytes(_DIGEST, out, size)
            for letter in range(DIGEST_LETTERS):
                out[unsigned(size)], size = DIGEST_ZERO + (digest >> 6 * letter & 63), size + 1
            out[unsigned(size)], size = _QUOTE, size + 1
        if self_closed:
            out[size], out[size + 1], size = _SPACE, _SLASH, size + 2
        out[unsigned(size)], size = _GT, size + 1
        count = _record_tag(written, count, tag_start, size, tag, layout)
        blank_from = size if is_boundary else -1
        if not layout & (VOID | FLAT) and (layout & BLOCK or not self_closed):
            depth = _nest(stack, depth, tag, layout, closing)
            if depth > max_depth:
                return -1, -1, -1
    return head_size, size, count


@kernel
def _record_tag(written: np.ndarray, count: int, start: int, end: int, name: int, layout: int) -> int:
    tag = written[unsigned(count)]
    tag.start, tag.end, tag.name, tag.layout = start, end, name, layout
    return count + 1


@kernel
def _nest(stack: np.ndarray, depth: int, tag: int, layout: int, closing: bool) -> int:
    """The depth after a tag: an estimate, since HTML's own rules need the tree."""
    if closing or layout & ITEM:
        for level in range(depth - 1, max(depth - 500, 0) - 1, -1):
            if stack[level, 0] == tag:
                depth = level
                break
            if not closing and stack[level, 1] & LIST:
                break
    if not closing:
        stack[depth, 0], stack[depth, 1], depth = tag, layout, depth + 1
    return depth


@kernel
def _write_formula(source: np.ndarray, out: np.ndarray, size: int) -> int:
    """The source that MathJax would typeset, as the text of a `math` element."""
    size = write_bytes(_MATH, out, size)
    for byte in source:
        out[size] = byte
        size = write_bytes(_ESCAPED_LT, out, size) if byte == _LT else size + 1
    return write_bytes(_END_MATH, out, size)


@kernel
def _skip_comment(html: np.ndarray, start: int) -> int:
    is_comment = start + 3 < len(html) and html[start + 1] == _BANG and html[start + 2] == html[start + 3] == _DASH
    at = find_byte(html, start + 2, _GT)
    while at < len(html):
        dashes = at - 1 - (html[at - 1] == _BANG)
        if not is_comment or html[dashes] == html[dashes - 1] == _DASH:
            return at + 1
        at = find_byte(html, at + 1, _GT)
    return len(html)


@kernel
def _skip_raw_text(html: np.ndarray, start: int, tag: int) -> int:
    """Where the end tag starts. Inside `<!--`, a script may write a whole script element."""
    at, escaped, inner = find_byte(html, start, _LT), False, False
    while at < len(html) - 3:
        if html[at] == _LT:
            if html[at + 1] == _SLASH and _read_name(html, at + 2, _LT)[1] == tag:
                if not inner:
                    return at
                inner = False
            elif tag == _SCRIPT:
                escaped |= html[at + 1] == _BANG and html[at + 2] == html[at + 3] == _DASH
                inner |= escaped and _read_name(html, at + 1, _LT)[1] == tag
        elif escaped and html[at] == _GT and html[at - 1] == html[at - 2] == _DASH:
            escaped, inner = False, False
        at = at + 1 if escaped else find_byte(html, at + 1, _LT)
    return len(html)


@kernel
def _read_name(html: np.ndarray, at: int, stop: int) -> tuple[int, int]:
    key = 0
    while at < len(html) and html[unsigned(at)] > _SPACE and html[unsigned(at)] not in (_GT, _SLASH, stop):
        key, at = (key * 131 + (html[unsigned(at)] | 32)) & 0xFFFFFFFFFFFF, at + 1
    return at, key


@kernel
def _read_attributes(
    html: np.ndarray, at: int, steps: np.ndarray, state_hints: np.ndarray
) -> tuple[int, int, bool, bool, bool]:
    """The position after the tag, the digest of its attributes, and whether it declares, holds TeX and ends in `/>`."""
    hints, spans, classes, declares, self_closed, end = 0, 0, 0, False, False, len(html)
    while at < end and html[at] != _GT:
        self_closed = html[at] == _SLASH
        if self_closed or html[at] <= _SPACE or html[at] == _EQUALS:
            at += 1
            continue
        at, name = _read_name(html, at, _EQUALS)
        hints |= HAS_HREF if name == _HREF else HIDDEN | EXTRA if name == _HIDDEN else 0
        declares |= name in _DECLARATIONS
        while at < end and html[at] <= _SPACE:
            at += 1
        if at == end or html[at] != _EQUALS:
            continue
        at += 1
        while at < end and html[at] <= _SPACE:
            at += 1
        start = at
        if at < end and html[at] in (_QUOTE, _APOSTROPHE):
            at = find_byte(html, at + 1, html[at]) + 1
        else:
            while at < end and html[at] > _SPACE and html[at] != _GT:
                at += 1
        if name in _NAMING:
            state, found, meanings = steps[0, 0], 0, state_hints[int(name in (_STYLE, _TYPE))]
            for place in range(start, min(at, end)):
                byte = html[unsigned(place)]
                state = steps[state, unsigned(byte & 31 if byte > 64 else 0)]
                found |= meanings[state]
                classes = classes * 31 + byte if name == _CLASS and byte > 64 else classes
            found |= meanings[steps[state, 0]]
            hints |= found | (HIDDEN if name == _STYLE and found & EXTRA else 0)
            hints |= UNSEEN if name == _ROLE and found & HIDDEN else 0  # a tooltip
        elif name == _ARIA_HIDDEN:
            hints |= MUTED if at - start in (len("true"), len("'true'")) else 0
        elif name in (_COLSPAN, _ROWSPAN):
            number = 0
            for byte in html[start:at]:
                number = min(number * 10 + byte - 48, MOST_SPANNED + 1) if 48 <= byte <= 57 else number
            spans |= max(number - 1, 0) << (COLUMNS_AT if name == _COLSPAN else ROWS_AT)
    is_tex = hints & TEX > 0
    hints = hints & ~FOLD | EXTRA if hints & UNSEEN else hints | EXTRA if classes in _HIDING else hints
    return at + 1, (classes % 65521) << CLASSES_AT | spans | hints & ~TEX, declares, is_tex, self_closed
