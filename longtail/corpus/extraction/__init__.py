"""The main text of web pages, and what they declare about themselves."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from selectolax.lexbor import LexborHTMLParser

from longtail.corpus.extraction import declarations
from longtail.corpus.extraction.charsets import to_utf8
from longtail.corpus.extraction.isolation import isolated_map
from longtail.corpus.extraction.limits import MAX_PAGE_BYTES
from longtail.corpus.extraction.lines import clean_lines
from longtail.corpus.pages import Page


@dataclass(slots=True)
class Extraction:
    text: str = ""
    alternates: list[tuple[str, str]] = field(default_factory=list)  # hreflang and absolute URL
    licence: str | None = None
    opt_out: str | None = None
    failure: str | None = None


def extract_pages(pages: Sequence[Page], extractor: str) -> list[Extraction]:
    return isolated_map(_extract, pages, lambda reason: Extraction(failure=reason))


def version(extractor: str) -> str:
    return f"{extractor}-0"


def _extract(page: Page) -> Extraction:
    if len(page.payload) > MAX_PAGE_BYTES:
        return Extraction(failure="too_large")
    if not page.is_html:
        return Extraction(clean_lines(page.payload.decode(errors="replace")))
    tree = LexborHTMLParser(to_utf8(page.payload, page.charset))
    meta = declarations.meta_tags(tree)
    text = clean_lines("\n".join(" ".join(node.text().split()) for node in tree.css("h1, h2, h3, p")))
    return Extraction(
        text, declarations.alternates(tree, page.url), declarations.licence(tree, meta), declarations.opt_out(meta)
    )
