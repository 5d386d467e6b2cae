"""With `--languages`, passes over pages that show no trace of them, before the pages are parsed."""

import html
from itertools import compress

import pyarrow as pa
import pyarrow.compute as pc

from longtail.corpus.extraction.charsets import to_utf8
from longtail.corpus.extraction.limits import MAX_PAGE_BYTES
from longtail.corpus.pages import Page
from longtail.filters.language import load_identifier
from longtail.settings.language import LanguageSettings


def preselect(pages: list[Page], settings: LanguageSettings) -> list[Page]:
    if not settings.languages or not (identifier := load_identifier(settings)).can_rule_out:
        return pages
    snippets = pc.split_pattern(pa.array(map(_snippets, pages), pa.string()), "\n")
    return list(compress(pages, identifier.may_be_wanted(snippets)))


def _snippets(page: Page) -> str:
    from longtail.filters.language.skim import skim  # the driver imports this module, and needs no Numba

    if page.removal or len(page.payload) > MAX_PAGE_BYTES:
        return ""
    text = skim(to_utf8(page.payload, page.charset) if page.is_html else page.payload, page.is_html)
    return html.unescape(text.decode(errors="ignore"))
