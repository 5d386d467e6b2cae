"""One web page, from its bytes to its text. Each step has a module of its own."""

from collections.abc import Callable
from functools import cache, partial

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from longtail.corpus.extraction import Extraction, blocks, declarations
from longtail.corpus.extraction.charsets import to_utf8
from longtail.corpus.extraction.extras import without_extras
from longtail.corpus.extraction.features import describe
from longtail.corpus.extraction.gaps import fill_gaps
from longtail.corpus.extraction.limits import MAX_PAGE_BYTES
from longtail.corpus.extraction.lines import clean_lines
from longtail.corpus.extraction.model import load_model
from longtail.corpus.extraction.parsing import TooDeep, parse
from longtail.corpus.pages import Page

_THRESHOLD = 0.5  # of the page's best score

MainText = Callable[[bytes, LexborHTMLParser], str]


@cache
def load_extractor(name: str) -> Callable[[Page], Extraction]:
    """It runs once here, so that each child inherits its modules, kernels and models, and a broken install raises."""
    extract = partial(_extract, _by_trafilatura if name == "trafilatura" else _by_model)
    extract(Page(None, None, 0, "<p>Witaj, luby swěto!".encode("cp1250"), is_html=True))
    return extract


def _extract(main_text: MainText, page: Page) -> Extraction:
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
    if not (described := describe(tree)):
        return ""
    scores = load_model().predict(described.features)
    chosen = scores >= _THRESHOLD * scores.max()  # where none is likely, the likeliest stay: filters come later
    return blocks.join(described.page, without_extras(described.page, fill_gaps(described, scores, chosen)))


def _by_trafilatura(html: bytes, tree: LexborHTMLParser) -> str:
    import trafilatura

    return trafilatura.extract(html.decode(), include_comments=False) or ""
