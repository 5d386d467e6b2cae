"""The text of a PDF, a paragraph a line. PDFium gives the words and their places, and the rest is geometry."""

import re
from contextlib import suppress

import pypdfium2 as pdfium
from pypdfium2 import raw

from longtail.corpus.pages import Unreadable
from longtail.corpus.pdf.fonts import is_legible, legible_text
from longtail.corpus.pdf.glyph_names import with_standard_names
from longtail.corpus.pdf.hyphens import Spellings
from longtail.corpus.pdf.lines import read_lines
from longtail.corpus.pdf.margins import without_running_heads
from longtail.corpus.pdf.paragraphs import find_paragraphs

MAX_PAGES = 3_000
STAMP = 100  # characters: a scanner or an archive may write so many over its pictures
OBJECT = re.compile(rb"\d obj\b")
WORD = re.compile(r"[^\s_=*-]\S{2}|[^\0-\u052f]")  # not a rule, nor single letters from a font of ornaments
LOCKED = (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)


def pdf_text(content: bytes) -> str:
    if (end := content.rfind(b"%%EOF")) < 0 or OBJECT.search(content, end):  # PDFium may read a part, and not say so
        raise Unreadable("pdf_damaged")
    paragraphs = _paragraphs(content)
    legible = list(filter(is_legible, paragraphs))
    if len(legible) < len(paragraphs) and (renamed := with_standard_names(content)):
        with suppress(Unreadable):  # PDFium must find the objects anew, and may fail at that or find stale ones
            again = _paragraphs(renamed)
            if _size(legible_again := list(filter(is_legible, again))) > _size(legible):
                paragraphs, legible = again, legible_again
    if 2 * _size(legible) < _size(paragraphs):
        raise Unreadable("pdf_broken_font")
    return "\n".join(filter(WORD.search, map(legible_text, legible)))


def _paragraphs(content: bytes) -> list[str]:
    try:
        with pdfium.PdfDocument(content) as document:
            if len(document) > MAX_PAGES:
                raise Unreadable("too_large")
            pages, scans, columns = [], 0, set[int]()
            for page in document:
                pages.append(lines := read_lines(page, columns))
                scans += sum(len(line.text) for line in lines) < STAMP and _is_picture(page)
                page.close()
    except pdfium.PdfiumError as error:
        raise Unreadable("pdf_locked" if error.err_code in LOCKED else "pdf_damaged") from None
    pages = without_running_heads(pages)
    spellings = Spellings([line.text for lines in pages for line in lines])
    paragraphs = [spellings.join([line.text for line in lines]) for lines in find_paragraphs(pages)]
    if 2 * scans > len(pages) and _size(paragraphs) < STAMP:  # a picture book has a little on each page
        raise Unreadable("pdf_scan")
    return paragraphs


def _size(paragraphs: list[str]) -> int:
    return sum(map(len, paragraphs))


def _is_picture(page: pdfium.PdfPage) -> bool:
    return next(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]), None) is not None
