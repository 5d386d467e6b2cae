"""The main text of web pages, and what they declare about themselves.

A page goes through `charsets`, `parsing`, `blocks`, `features`, `model` and `lines`, inside `isolation`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from importlib import metadata

import xxhash
from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from longtail.corpus.extraction import blocks, declarations
from longtail.corpus.extraction.charsets import to_utf8
from longtail.corpus.extraction.features import describe
from longtail.corpus.extraction.isolation import isolated_map
from longtail.corpus.extraction.limits import MAX_PAGE_BYTES
from longtail.corpus.extraction.lines import clean_lines
from longtail.corpus.extraction.model import MODEL_PATH, load_model
from longtail.corpus.extraction.parsing import TooDeep, parse
from longtail.corpus.pages import Page
from longtail.errors import require_extra

MainText = Callable[[bytes, LexborHTMLParser], str]


@dataclass(slots=True)
class Extraction:
    text: str = ""
    alternates: list[tuple[str, str]] = field(default_factory=list)  # hreflang and absolute URL
    licence: str | None = None
    opt_out: str | None = None  # noai or tdm_reservation
    failure: str | None = None  # too_large, too_deep, parser_crash, parser_timeout or out_of_memory


def extract_pages(pages: Sequence[Page], extractor: str) -> list[Extraction]:
    """One result for each page. HTML is parsed in a child process, and plain text only has its lines cleaned."""
    web_pages = [page for page in pages if page.is_html]
    extract = partial(_from_html, _load(extractor)) if web_pages else _from_text
    parsed = iter(isolated_map(extract, web_pages, lambda reason: Extraction(failure=reason)))
    return [next(parsed) if page.is_html else _from_text(page) for page in pages]


@cache
def version(extractor: str) -> str:
    """Changes when the extractor's model does. Names a missing extra."""
    if extractor == "trafilatura":
        require_extra("trafilatura", "trafilatura")
        return f"trafilatura-{metadata.version('trafilatura')}"
    return f"longtail-{xxhash.xxh3_64_hexdigest(MODEL_PATH.read_bytes())[:8]}"


def _from_text(page: Page) -> Extraction:
    if len(page.payload) > MAX_PAGE_BYTES:
        return Extraction(failure="too_large")
    return Extraction(clean_lines(page.payload.decode(errors="replace")))


def _from_html(main_text: MainText, page: Page) -> Extraction:
    if len(page.payload) > MAX_PAGE_BYTES:
        return Extraction(failure="too_large")
    html = to_utf8(page.payload, page.charset)
    try:
        tree = parse(html)
    except TooDeep:
        return Extraction(failure="too_deep")
    except SelectolaxError:  # any bytes are HTML, so only an allocation can have failed
        raise MemoryError from None
    meta = declarations.meta_tags(tree)
    return Extraction(
        alternates=declarations.alternates(tree, page.url),
        licence=declarations.licence(html, meta),
        opt_out=declarations.opt_out(meta),
        text=clean_lines(main_text(html, tree)),  # last, since it strips the tree
    )


def _by_model(html: bytes, tree: LexborHTMLParser) -> str:
    described = describe(tree)
    return blocks.join(described.page, load_model().choose(described)) if described else ""


def _by_trafilatura(html: bytes, tree: LexborHTMLParser) -> str:
    import trafilatura

    return trafilatura.extract(html.decode(), include_comments=False) or ""


@cache
def _load(extractor: str) -> MainText:
    """Extract a page here, so that each child inherits the modules, kernels and model, and a broken install raises."""
    version(extractor)
    main_text = _by_trafilatura if extractor == "trafilatura" else _by_model
    _from_html(main_text, Page(None, None, 0, "<p>Witaj, luby swěto!".encode("cp1250"), is_html=True))
    return main_text
