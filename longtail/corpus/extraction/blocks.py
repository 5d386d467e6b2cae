"""Cut a parsed page into blocks: the runs of text that a browser would show on lines of their own.

Walking the tree from Python costs more than parsing it. So lexbor writes it out again, as balanced tags with
quoted attributes and four entities, and a kernel reads that.
"""

from typing import NamedTuple

import numpy as np
from selectolax.lexbor import LexborHTMLParser

from longtail.corpus.extraction import markup
from longtail.corpus.extraction.markup import (
    ANCHOR,
    BLOCK,
    BOLD,
    CELL,
    HIDDEN,
    IMAGE,
    ITALIC,
    LINE_BREAK,
    PREFORMATTED,
    SPACED,
    UNREAD,
    VOID,
    name_key,
)
from longtail.kernels import kernel

# An element that holds text, in document order. Its blocks are `first` up to `last`. `style` is its own layout and
# those of its ancestors, `box` the nearest block-level one among them, and `path` a hash of their tags and classes.
ELEMENT = np.dtype(
    [(name, np.int64) for name in ("tag", "path")]
    + [(name, np.int32) for name in ("parent", "box", "depth", "layout", "style", "hints", "first", "last")]
)
# `holder` is the deepest element around all of the block. `linked`, `bold` and `italic` count bytes.
TEXT_BLOCK = np.dtype(
    [(name, np.int32) for name in ("start", "end", "holder", "linked", "links", "bold", "italic", "images", "breaks")]
)

_CLASS, _HREF, _HIDDEN, _STYLE = map(name_key, ("class", "href", "hidden", "style"))
_NAMING = tuple(map(name_key, ("class", "id", "role", "itemprop", "style")))
_LT, _GT, _SLASH, _SPACE, _QUOTE, _EQUALS, _AMPERSAND, _SEMICOLON, _DASH, _BANG, _QUESTION = b'<>/ "=&;-!?'
_ENTITY_INITIALS, _ENTITY_BYTES = tuple(b"algn"), tuple(b"&<> ")


class Blocks(NamedTuple):
    text: np.ndarray  # UTF-8
    blocks: np.ndarray
    elements: np.ndarray


def cut(tree: LexborHTMLParser) -> Blocks:
    """The blocks of the page's body. This strips the tree."""
    tree.strip_tags(["script", "style", "svg", "iframe", "noembed", "noframes"])
    tree.unwrap_tags(["xmp", "plaintext"])  # their text would be written without escapes
    body = tree.body.html if tree.body else None
    html = np.frombuffer((body or "").encode(), np.uint8)
    room = np.count_nonzero(html == _LT) + 2
    page = Blocks(np.empty(len(html), np.uint8), np.zeros(room, TEXT_BLOCK), np.zeros(room, ELEMENT))
    size, blocks, elements = _scan(html, *page, *markup.tables())
    return Blocks(page.text[:size], page.blocks[:blocks], page.elements[:elements])


def join(page: Blocks, kept: np.ndarray) -> str:
    """The kept blocks, a line each. Cells of one row share a line, unless they hold several blocks."""
    boxes = page.elements[page.elements["box"][page.blocks["holder"][kept]]]
    rows = np.where((boxes["layout"] & CELL > 0) & (boxes["last"] - boxes["first"] == 1), boxes["parent"], -1)
    text, parts, previous = page.text.tobytes(), [], -1
    for start, end, row in zip(
        *(c.tolist() for c in (page.blocks["start"][kept], page.blocks["end"][kept], rows)), strict=True
    ):
        parts += [b" | " if row == previous >= 0 else b"\n", text[start:end]]
        previous = row
    return b"".join(parts).decode(errors="replace")


@kernel
def _scan(
    html: np.ndarray,
    text: np.ndarray,
    blocks: np.ndarray,
    elements: np.ndarray,
    tags: np.ndarray,
    layouts: np.ndarray,
    tag_hints: np.ndarray,
    steps: np.ndarray,
    state_hints: np.ndarray,
) -> tuple[int, int, int]:
    """Fill `text`, `blocks` and `elements`, and return how much of each is used. Element 0 is the document."""
    at, size, count, used, current = 0, 0, 0, 1, 0
    shallowest = 0  # the outermost element that was current since the open block's first text
    gap = False  # whether a space is due before the next text
    while at < len(html):
        block, element = blocks[count], elements[current]
        if html[at] != _LT:
            before = size
            at, size, gap = _copy_text(html, at, text, size, block.start, gap, element.style)
            if size > before:
                if before == block.start:
                    shallowest = current
                block.holder = shallowest
                block.linked += size - before if element.style & ANCHOR else 0
                block.bold += size - before if element.style & BOLD else 0
                block.italic += size - before if element.style & ITALIC else 0
                element.first, element.last = element.first if element.last else count, count + 1
            continue
        if html[at + 1] == _BANG or html[at + 1] == _QUESTION:
            at = _skip_comment(html, at)
            continue
        closing = html[at + 1] == _SLASH
        at, tag = _read_name(html, at + 1 + closing, _SPACE)
        at, hints, classes, has_href = _read_attributes(html, at, steps, state_hints)
        layout = 0
        if not closing:
            known = min(np.searchsorted(tags, tag), len(tags) - 1)
            if tags[known] == tag:
                layout, hints = layouts[known] & ~(0 if has_href else ANCHOR), hints | tag_hints[known]
            if not layout & VOID:
                child = elements[used]
                child.tag, child.path = tag, (element.path * 31 + tag) * 31 + classes
                child.parent, child.box, child.depth = (
                    current,
                    used if layout & BLOCK else element.box,
                    element.depth + 1,
                )
                child.layout, child.style, child.hints, child.last = layout, element.style | layout, hints, 0
                current, used = used, used + 1
            block.links += layout & ANCHOR > 0
            block.images += layout & IMAGE > 0
        elif current and element.tag == tag:
            layout, parent = element.layout, elements[element.parent]
            if element.last:
                parent.first, parent.last = parent.first if parent.last else element.first, element.last
            else:
                used = current  # it held no text
            current = element.parent
            shallowest = min(shallowest, current)
        gap |= layout & SPACED > 0
        if layout & BLOCK and not element.style & UNREAD:
            if element.style & PREFORMATTED and not layout & PREFORMATTED:
                if size > block.start:
                    text[size], size = 10, size + 1
                continue
            if size > block.start:
                block.end, count = size, count + 1
                blocks[count].start = size
            blocks[count].links = 0
            blocks[count].breaks = blocks[count].breaks + 1 if layout & LINE_BREAK else 0
    elements[0].first, elements[0].last = 0, count
    return size, count, used


@kernel
def _copy_text(
    html: np.ndarray, at: int, text: np.ndarray, size: int, start: int, gap: bool, style: int
) -> tuple[int, int, bool]:
    """Append the text up to the next tag to the block that began at `start`, with white space as a browser shows it."""
    while at < len(html) and html[at] != _LT:
        byte = html[at]
        if byte == _AMPERSAND:
            for entity in range(len(_ENTITY_INITIALS)):
                if html[at + 1] == _ENTITY_INITIALS[entity]:
                    byte = _ENTITY_BYTES[entity]
            while at < len(html) - 1 and html[at] != _SEMICOLON:
                at += 1
        at += 1
        if style & UNREAD:
            continue
        if byte <= _SPACE and not style & PREFORMATTED:
            gap |= byte == _SPACE or 9 <= byte <= 13
            continue
        if gap and size > start:
            text[size], size = _SPACE, size + 1
        text[size], size, gap = byte, size + 1, False
    return at, size, gap


@kernel
def _skip_comment(html: np.ndarray, at: int) -> int:
    is_comment = html[at + 1] == _BANG
    at += 6 if is_comment else 2
    while at < len(html) and (html[at] != _GT or (is_comment and (html[at - 1] != _DASH or html[at - 2] != _DASH))):
        at += 1
    return at + 1


@kernel
def _read_name(html: np.ndarray, at: int, stop: int) -> tuple[int, int]:
    key = 0
    while at < len(html) and html[at] != stop and html[at] != _SPACE and html[at] != _GT:
        key, at = (key * 131 + html[at]) & 0xFFFFFFFFFFFF, at + 1
    return at, key


@kernel
def _read_attributes(
    html: np.ndarray, at: int, steps: np.ndarray, state_hints: np.ndarray
) -> tuple[int, int, int, bool]:
    """The position after the tag, its hints, a hash of its classes without their digits, and whether it has an href."""
    hints, classes, has_href = 0, 0, False
    while at < len(html) and html[at] != _GT:
        at, name = _read_name(html, at + 1, _EQUALS)
        has_href |= name == _HREF
        hints |= HIDDEN if name == _HIDDEN else 0
        if at + 1 >= len(html) or html[at] != _EQUALS or html[at + 1] != _QUOTE:
            continue
        start = at = at + 2
        while at < len(html) - 1 and html[at] != _QUOTE:
            at += 1
        at += 1
        if name in _NAMING:
            state, found = steps[0, _QUOTE], 0
            for place in range(start, min(at, len(html))):
                byte = html[place]
                state = steps[state, byte]
                found |= state_hints[state]
                if name == _CLASS and byte > 64:
                    classes = classes * 31 + byte
            hints |= found & HIDDEN if name == _STYLE else found
    return at + 1, hints, classes, has_href
