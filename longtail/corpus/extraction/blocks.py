"""Cut a parsed page into blocks: the runs of text that a browser would show on lines of their own.

Walking the tree from Python costs more than parsing it. So lexbor writes it out again, as balanced tags and
text with four entities, and a kernel reads that.
"""

from typing import NamedTuple

import numpy as np

from longtail.corpus.extraction import markup
from longtail.corpus.extraction.markup import (
    ANCHOR,
    BLOCK,
    BOLD,
    CELL,
    CLASSES_AT,
    COLUMNS_AT,
    DIGEST_LETTERS,
    DIGEST_ZERO,
    HAS_HREF,
    IMAGE,
    ITALIC,
    KEEPS_LINES,
    LINE_BREAK,
    MOST_SPANNED,
    OWN_LINE,
    PREFORMATTED,
    ROWS_AT,
    SPACED,
    TAG_SLOTS,
    UNREAD,
    VERSE,
    VOID,
)
from longtail.corpus.extraction.parsing import Tree
from longtail.corpus.extraction.plain_markup import put_back
from longtail.kernels import find_byte, kernel, unsigned

# An element that holds text, in document order. Its blocks are `first` up to `last`. `style` is its own layout and
# those of its ancestors, `box` the nearest block-level one among them, and `path` a hash of their tags and classes.
# Its text is the bytes `start` up to `end`, and `spaced` if a space came before it. A cell stands in a `column`.
ELEMENT = np.dtype(
    [(name, np.int64) for name in ("tag", "path", "hints")]
    + [(name, np.int32) for name in ("parent", "box", "depth", "layout", "style", "first", "last")]
    + [(name, np.int32) for name in ("start", "end", "spaced", "column", "rows")]
)
# `holder` is the deepest element around all of the block. `linked`, `bold` and `italic` count bytes, and
# `lead` those before the first link.
TEXT_BLOCK = np.dtype(
    [(name, np.int32) for name in ("start", "end", "holder", "linked", "links", "bold", "italic", "images", "breaks")]
    + [("lead", np.int32)]
)

_LT, _GT, _SLASH, _SPACE, _NEWLINE, _RETURN, _AMPERSAND, _SEMICOLON = b"<>/ \n\r&;"
_SPANNED_COLUMNS = 64  # further right, a cell's span of rows is ignored
_DIGEST_START = len(' k="')
_ENTITY_INITIALS, _ENTITY_BYTES = tuple(b"algn"), tuple(b"&<> ")


class Blocks(NamedTuple):
    text: np.ndarray  # UTF-8
    blocks: np.ndarray
    elements: np.ndarray

    def read(self, start: int, end: int) -> str:
        return self.text[start:end].tobytes().decode(errors="ignore")


def cut(tree: Tree) -> Blocks:
    """The blocks of a tree from `parse`."""
    if (body := tree.body.html if tree.body else "") is None:
        raise MemoryError
    html = put_back(np.frombuffer(body.encode(), np.uint8), tree.slimmed)
    room = np.count_nonzero(html == _LT) + 2
    page = Blocks(np.empty(len(html), np.uint8), np.zeros(room, TEXT_BLOCK), np.empty(room, ELEMENT))
    page.elements[0] = 0
    tables = markup.tables()
    size, blocks, elements = _scan(html, *page, tables.tags, tables.layouts, tables.tag_hints)
    return Blocks(page.text[:size], page.blocks[:blocks], page.elements[:elements])


@kernel
def marked(elements: np.ndarray, kept: np.ndarray, marks: int, reach: int) -> np.ndarray:
    """The elements with one of `marks` that hold a kept block, or that end up to `reach` blocks before one."""
    found, count, at = np.empty(len(elements), np.int64), 0, 0
    for e in range(1, len(elements)):
        if elements[e].hints & marks:
            while at < len(kept) and kept[at] < elements[e].first:
                at += 1
            if at < len(kept) and kept[at] < elements[e].last + reach:
                found[count], count = e, count + 1
    return found[:count]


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
    gap = 0  # the space or newline that is due before the next text
    spanned = np.zeros((_SPANNED_COLUMNS, 2), np.int64)
    while at < len(html):
        block, element = blocks[unsigned(count)], elements[unsigned(current)]
        if html[at] != _LT:
            before = size
            at, size, gap = _copy_text(html, at, text, size, block.start, gap, element.style)
            if size > before:
                if before == block.start:
                    shallowest = current
                block.holder = shallowest
                block.lead = block.lead if block.linked else before - block.start
                block.linked += size - before if element.style & ANCHOR else 0
                block.bold += size - before if element.style & BOLD else 0
                block.italic += size - before if element.style & ITALIC else 0
                element.first, element.last = element.first if element.last else count, count + 1
            continue
        closing = html[at + 1] == _SLASH
        at, tag, digest = _read_tag(html, at + 1 + closing)
        layout, hints, classes = 0, digest & (1 << COLUMNS_AT) - 1, digest >> CLASSES_AT
        if not closing:
            slot = tag % TAG_SLOTS
            if tags[slot] == tag:
                layout, hints = layouts[slot] & ~(0 if digest & HAS_HREF else ANCHOR), hints | tag_hints[slot]
            if not layout & VOID:
                layout |= (BLOCK if hints & OWN_LINE else 0) | (VERSE if hints & KEEPS_LINES else 0)
                child = elements[used]
                child.tag, child.path = tag, (element.path * 31 + tag) * 31 + classes
                child.parent, child.box, child.depth = (
                    current,
                    used if layout & BLOCK else element.box,
                    element.depth + 1,
                )
                child.layout, child.style, child.hints, child.last = layout, element.style | layout, hints, 0
                child.start, child.spaced, child.column, child.rows = size, gap, 0, 0
                if layout & CELL:
                    child.column = _place_cell(elements, current, digest, spanned)
                current, used = used, used + 1
            block.links += layout & ANCHOR > 0
            block.images += layout & IMAGE > 0
        elif current and element.tag == tag:
            layout, parent, element.end = element.layout, elements[element.parent], size
            if element.last:
                parent.first, parent.last = parent.first if parent.last else element.first, element.last
            else:
                used = current  # it held no text
            current = element.parent
            shallowest = min(shallowest, current)
        gap = gap or (_SPACE if layout & SPACED else 0)
        if layout & BLOCK and not element.style & UNREAD:
            if element.style & PREFORMATTED and not layout & PREFORMATTED:
                if size > block.start:
                    text[size], size = _NEWLINE, size + 1
                continue
            if size > block.start:
                block.end, count = size, count + 1
                blocks[count].start = size
            blocks[count].links = 0
            blocks[count].breaks = blocks[count].breaks + 1 if layout & LINE_BREAK else 0
    elements[0].first, elements[0].last = 0, count
    return size, count, used


@kernel
def _place_cell(elements: np.ndarray, row: int, digest: int, spanned: np.ndarray) -> int:
    """The column of a row's next cell. A row's `column` is its next free one, and its parent counts the `rows`.

    `spanned` has for each column the group of rows, and the last of them, that a cell from above reaches into.
    """
    column, group = elements[row].column, elements[row].parent
    elements[group].rows += column == 0
    while column < len(spanned) and spanned[column, 0] == group and spanned[column, 1] >= elements[group].rows:
        column += 1
    elements[row].column = column + 1 + (digest >> COLUMNS_AT & MOST_SPANNED)
    further = digest >> ROWS_AT & MOST_SPANNED
    if further:
        for covered in range(column, min(elements[row].column, len(spanned))):
            spanned[covered, 0], spanned[covered, 1] = group, elements[group].rows + further
    return column


@kernel
def _copy_text(
    html: np.ndarray, at: int, text: np.ndarray, size: int, start: int, gap: int, style: int
) -> tuple[int, int, int]:
    """Append the text up to the next tag to the block that began at `start`, with white space as a browser shows it."""
    end = find_byte(html, at, _LT)
    if style & UNREAD:
        return end, size, gap
    while at < end:
        byte = html[unsigned(at)]
        if byte == _AMPERSAND:
            for entity in range(len(_ENTITY_INITIALS)):
                if html[at + 1] == _ENTITY_INITIALS[entity]:
                    byte = _ENTITY_BYTES[entity]
            while at < len(html) - 1 and html[at] != _SEMICOLON:
                at += 1
        at += 1
        if byte <= _SPACE and not style & PREFORMATTED:
            if byte in (_NEWLINE, _RETURN) and style & VERSE:
                gap = _NEWLINE
            elif not gap and (byte == _SPACE or 9 <= byte <= 13):
                gap = _SPACE
            continue
        if gap and size > start:
            text[unsigned(size)], size = gap, size + 1
        text[unsigned(size)], size, gap = byte, size + 1, 0
        at, size = _copy_words(html, at, end, text, size)
    return at, size, gap


@kernel
def _copy_words(html: np.ndarray, at: int, end: int, text: np.ndarray, size: int) -> tuple[int, int]:
    """The commonest case, words with single spaces between them, without a branch at each space."""
    while at + 1 < end:
        byte, following = html[unsigned(at)], html[unsigned(at + 1)]
        is_before_word = (following > _SPACE) & (following != _AMPERSAND)
        if (byte == _AMPERSAND) | (byte + is_before_word <= _SPACE):
            break
        text[unsigned(size)], size, at = byte, size + 1, at + 1
    return at, size


@kernel
def _read_tag(html: np.ndarray, at: int) -> tuple[int, int, int]:
    """The position after the tag whose name starts at `at`, that name's key, and the digest that `parse` left."""
    tag, digest = 0, 0
    while at < len(html) and html[unsigned(at)] != _SPACE and html[unsigned(at)] != _GT:
        tag, at = (tag * 131 + (html[unsigned(at)] | 32)) & 0xFFFFFFFFFFFF, at + 1
    if at + _DIGEST_START + DIGEST_LETTERS < len(html) and html[at] == _SPACE and html[at + 1] != _SLASH:
        for letter in range(DIGEST_LETTERS):
            digest |= (html[unsigned(at + _DIGEST_START + letter)] - DIGEST_ZERO & 63) << 6 * letter
        at += _DIGEST_START + DIGEST_LETTERS
    while at < len(html) and html[at] != _GT:
        at += 1
    return at + 1, tag, digest
