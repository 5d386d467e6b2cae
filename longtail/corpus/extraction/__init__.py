"""The main text of web pages, and what they declare about themselves. Importing this loads no parser."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import xxhash

from longtail.corpus.extraction.isolation import isolated_map
from longtail.corpus.extraction.limits import MAX_LINES, MAX_PAGE_BYTES
from longtail.corpus.extraction.lines import clean_lines
from longtail.corpus.pages import Page
from longtail.errors import require_extra

MODEL_PATH = Path(__file__).with_name("model.npz")
RULES_VERSION = 2  # of the code around the model


@dataclass(slots=True)
class Extraction:
    text: str = ""
    alternates: list[tuple[str, str]] = field(default_factory=list)  # hreflang and absolute URL
    licence: str | None = None
    opt_out: str | None = None  # noai or tdm_reservation
    failure: str | None = None  # too_large, too_deep, parser_crash, parser_timeout or out_of_memory

    @property
    def removal(self) -> str | None:
        return self.opt_out or self.failure or (None if self.text else "no_text")


def extract_pages(pages: Sequence[Page], extractor: str) -> list[Extraction]:
    """One result for each page. HTML is parsed in a child process, and plain text only has its lines cleaned."""
    parsed = iter(_from_html([page for page in pages if page.is_html], extractor))
    results = (next(parsed) if page.is_html else _from_text(page) for page in pages)
    return [result if result.text.count("\n") < MAX_LINES else Extraction(failure="too_large") for result in results]


@cache
def version(extractor: str) -> str:
    """Changes when the extractor does. Names a missing extra."""
    if extractor == "trafilatura":
        from importlib import metadata

        require_extra("trafilatura", "trafilatura")
        return f"trafilatura-{metadata.version('trafilatura')}"
    return f"longtail-{RULES_VERSION}-{xxhash.xxh3_64_hexdigest(MODEL_PATH.read_bytes())[:8]}"


def _from_html(pages: list[Page], extractor: str) -> list[Extraction]:
    if not pages:
        return []
    from longtail.corpus.extraction.web_pages import load_extractor

    return isolated_map(load_extractor(extractor), pages, lambda reason: Extraction(failure=reason))


def _from_text(page: Page) -> Extraction:
    if len(page.payload) > MAX_PAGE_BYTES:
        return Extraction(failure="too_large")
    return Extraction(clean_lines(page.payload.decode(errors="replace")))
