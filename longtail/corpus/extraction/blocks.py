"""Cut a parsed page into blocks: the runs of text that a browser would show on lines of their own.

Walking the tree from Python costs more than parsing it. So lexbor writes it out again, as balanced tags and
text with four entities, and a kernel reads that.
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
    DIGEST_LETTERS,
    HAS_HREF,
    IMAGE,
    ITALIC,
    LINE_BREAK,
    PREFORMATTED,
    SPACED,
    UNREAD,
    VOID,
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

_LT, _GT, _SLASH, _SPACE, _AMPERSAND, _SEMICOLON = b"<>/ &;"
_DIGEST_START = len(' k="')
_ENTITY_INITIALS, _ENTITY_BYTES = tuple(b"algn"), tuple(b"&<> ")


class Blocks(NamedTuple):
    text: np.ndarray  # UTF-8
    blocks: np.ndarray
    elements: np.ndarray


def cut(tree: LexborHTMLParser) -> Blocks:
    """The blocks of a tree from `parse`. This strips the tree."""
    tree.strip_tags(["base", "link", "meta"])  # only they have attributes of their own
    if (body := tree.body.html if tree.body else "") is None:
        raise MemoryError
    html = np.frombuffer(body.encode(), np.uint8)
    room = np.count_nonzero(html == _LT) + 2
    page = Blocks(np.empty(len(html), np.uint8), np.zeros(room, TEXT_BLOCK), np.zeros(room, ELEMENT))
    tables = markup.tables()
    size, blocks, elements = _scan(html, *page, tables.tags, tables.layouts, tables.tag_hints)
    return Blocks(page.text[:size], page.blocks[:blocks], page.elements[:elements])


def join(page: Blocks, kept: np.ndarray) -> str:
    """The kept blocks, a line each. Cells of one row share a line, unless they hold several blocks."""
    elements, blocks = page.elements, page.blocks
    boxes = elements["box"][blocks["holder"][kept]]
    is_lone_cell = (elements["layout"][boxes] & CELL > 0) & (elements["last"][boxes] - elements["first"][boxes] == 1)
    rows = np.where(is_lone_cell, elements["parent"][boxes], -1).tolist()
    text, parts, previous = page.text.tobytes(), [], -1
    for start, end, row in zip(blocks["start"][kept].tolist(), blocks["end"][kept].tolist(), rows, strict=True):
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
        closing = html[at + 1] == _SLASH
        at, tag, digest = _read_tag(html, at + 1 + closing)
        layout, hints, classes = 0, digest & HAS_HREF - 1, digest >> 32
        if not closing:
            slot = tag % len(tags)
            if tags[slot] == tag:
                layout, hints = layouts[slot] & ~(0 if digest & HAS_HREF else ANCHOR), hints | tag_hints[slot]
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
def _read_tag(html: np.ndarray, at: int) -> tuple[int, int, int]:
    """The position after the tag whose name starts at `at`, that name's key, and the digest that `parse` left."""
    tag, digest = 0, 0
    while at < len(html) and html[at] != _SPACE and html[at] != _GT:
        tag, at = (tag * 131 + (html[at] | 32)) & 0xFFFFFFFFFFFF, at + 1
    if at + _DIGEST_START + DIGEST_LETTERS < len(html) and html[at] == _SPACE:
        for letter in range(DIGEST_LETTERS):
            digest |= (html[at + _DIGEST_START + letter] - 97 & 15) << 4 * letter
        at += _DIGEST_START + DIGEST_LETTERS
    while at < len(html) and html[at] != _GT:
        at += 1
    return at + 1, tag, digest
