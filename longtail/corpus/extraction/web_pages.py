"""One web page, from its bytes to its text. Each step has a module of its own."""

from collections.abc import Callable
from functools import cache, partial

from selectolax.lexbor import SelectolaxError

from longtail.corpus.extraction import declarations, entities, json_ld, mojibake, truncation
from longtail.corpus.extraction.charsets import to_utf8
from longtail.corpus.extraction.extras import without_extras, without_notices
from longtail.corpus.extraction.features import describe
from longtail.corpus.extraction.gaps import fill_gaps
from longtail.corpus.extraction.inline import as_shown
from longtail.corpus.extraction.joining import join
from longtail.corpus.extraction.limits import MAX_PAGE_BYTES
from longtail.corpus.extraction.marks import mark_blocks
from longtail.corpus.extraction.model import load_model
from longtail.corpus.extraction.parsing import TooDeep, Tree, parse
from longtail.corpus.extraction.result import Extraction
from longtail.corpus.extraction.teasers import without_teasers
from longtail.corpus.pages import Page
from longtail.filters.quality.translation.markup import is_machine_translated

_THRESHOLD = 0.5  # of the page's best score
_STUB = 1000  # characters of main text, below which the page's own text may lie in JSON-LD
_WIDESPREAD = 20  # damaged characters, from which the page is mended and read again

Marked = tuple[str, dict[str, int]]  # a text, and the marks of its lines where they are known
MainText = Callable[[bytes, Tree], Marked]


@cache
def load_extractor(name: str, clues: bool = True) -> Callable[[Page], Extraction]:
    """It runs once here, so that each child inherits its kernels and models."""
    main_text = _by_trafilatura if name == "trafilatura" else partial(_by_model, clues=clues)
    extract = partial(extract_with, main_text, clues=clues)
    extract(Page(None, None, 0, "<p>Witaj, luby swěto!".encode(), is_html=True))
    return extract


def extract_with(main_text: MainText, page: Page, clues: bool = True) -> Extraction:
    if len(page.payload) > MAX_PAGE_BYTES:
        return Extraction(failure="too_large")
    html = to_utf8(page.payload, page.charset)
    try:
        return _read(main_text, truncation.mark_cut(html) if page.is_truncated else html, page, clues)
    except TooDeep:
        return Extraction(failure="too_deep")
    except SelectolaxError:  # any bytes are HTML, so only an allocation can have failed
        raise MemoryError from None


def _read(main_text: MainText, html: bytes, page: Page, clues: bool) -> Extraction:
    tree = parse(html)
    meta = declarations.meta_tags(tree)
    found = Extraction(
        alternates=declarations.alternates(tree, page.url),
        licence=declarations.licence(html, meta),
        title=declarations.title(tree, meta),
        opt_out=declarations.opt_out(meta),
    )
    text, marks = main_text(html, tree)
    found.is_machine_translated = clues and is_machine_translated(html, page.url, found.alternates, meta, len(text))
    damage = mojibake.find(text)
    if sum(line.explained for line in damage) >= _WIDESPREAD:  # then it has also misled the choice of text
        mended = mojibake.mend_markup(html)
        text, marks = main_text(mended, parse(mended))
    if page.is_truncated:
        text = truncation.trim_at_mark(text)
    decoded = entities.decode_leftovers(text, partial(_code_in, html))
    found.with_text(mojibake.repair(decoded) if damage or decoded != text else text)
    found.line_marks = [marks.get(line, 0) for line in found.text.split("\n")] if marks and found.text else []
    return found


def _code_in(html: bytes) -> str:
    return "\n".join(node.text() for node in parse(html, every_element=True).css("code, kbd, pre, samp, tt"))


def _by_model(html: bytes, tree: Tree, clues: bool) -> Marked:
    text, marks, is_sure = "", {}, False
    if described := describe(tree):
        scores = load_model().predict(described.features)
        best = scores.max()
        chosen = scores >= _THRESHOLD * best  # where none is likely, the likeliest stay: filters come later
        kept = without_extras(described.page, without_notices(described, fill_gaps(described, scores, chosen)))
        shown = as_shown(described.page, without_teasers(described, kept))
        text, marks, is_sure = join(*shown), mark_blocks(described, *shown, scores) if clues else {}, best >= 0.5
    if len(text) < _STUB and (article := json_ld.article(html, text)) and (len(article) > len(text) or not is_sure):
        return article, {}
    return text, marks


def _by_trafilatura(html: bytes, tree: Tree) -> Marked:
    import trafilatura

    return trafilatura.extract(html.decode(), include_comments=False) or "", {}
