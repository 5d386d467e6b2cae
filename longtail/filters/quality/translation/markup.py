"""What one page shows of its machine translation: a translator's traces, a plug-in, or the languages that it offers.

A widget that translates in the reader's browser is no evidence, since the crawler got the page as it was written.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import urljoin

from longtail.filters.quality.translation.addresses import ORIGINAL, Version, is_by_people, version_of
from longtail.filters.quality.translation.services import NAMES, SELDOM_BY_PEOPLE, canonical, is_from_a_service
from longtail.kernels import contains

HEAD_BYTES, MOST_LINKS = 4000, 3000
CHARACTERS_A_TRACE = 400  # of main text: with fewer traces, somebody pasted in a translated quotation

_TRANSLATED_ROOT = re.compile(rb"<html[^<>]{0,500}(?:translated-(?:ltr|rtl)|-x-mtfrom-)")
_TRACES = (b'style="vertical-align: inherit;"><font', b'_msttexthash="')  # of Chrome and Edge, around each sentence
_META = {("ms.translationtype", "mt"), ("machine-translated", "true")}
_PLUGINS = (b"gtranslate", b"weglot", b"conveythis", b"linguise", b"transposh")  # they translate on the server
_IN_THE_BROWSER = re.compile(rb"""url_structure["']?\s?:\s?["']none|google_translate_element2|googtrans""")
_SOURCE = re.compile(
    rb"""(?:default_language|language_from|originalLanguage|source_language)["']?\s?:\s?["']([\w-]{2,7})"""
)
_LINK = re.compile(rb"""(?:href|value)=["']?([^"'\s<>#]{2,300})""")
_PROBES = ("hausa", "zulu", "igbo")  # a service's list nearly always has one, and looking for them is quick


def is_machine_translated(
    html: bytes,
    url: str | None,
    alternates: Sequence[tuple[str, str]],
    meta: Sequence[tuple[str, str]],
    characters: int,
) -> bool:
    """`characters` is the length of the page's main text. A translated site's original pages are not."""
    head = html[:HEAD_BYTES].lower()  # quicker than a search that ignores case
    if _TRANSLATED_ROOT.search(head) or any((name, value.lower()) in _META for name, value in meta):
        return True
    if any(contains(html, trace) and html.count(trace) > 2 + characters / CHARACTERS_A_TRACE for trace in _TRACES):
        return True
    version = version_of(url)
    if not url or not _is_translation(url, version, alternates):
        return False
    if version and _has_plugin(html, version):
        return True
    offered = {canonical(tag) for tag, _ in alternates if tag.lower() != "x-default"}
    offered |= _linked_languages(html, url, version) if version else set()
    return is_from_a_service(offered) and not is_by_people(url)


def _is_translation(url: str, version: Version | None, alternates: Sequence[tuple[str, str]]) -> bool:
    tags = {tag.lower() for tag, target in alternates if target == url}
    if version is None:  # on a domain of its own, or under a translated path
        return "x-default" not in tags and not SELDOM_BY_PEOPLE.isdisjoint(map(canonical, tags))
    # Careless sites name every page as its own default.
    is_default = "x-default" in tags and version.language in (
        "zh",
        "es",
        "de",
        "fr",
        "ru",
        "ja",
        "pt",
        "it",
        "ko",
        "tr",
    )
    return version.language != ORIGINAL and not is_default


def _has_plugin(html: bytes, version: Version) -> bool:
    if not any(contains(html, plugin) for plugin in _PLUGINS) or _IN_THE_BROWSER.search(html):
        return False
    source = _SOURCE.search(html)
    return version.language in NAMES.values() and not (source and canonical(source[1].decode()) == version.language)


def _linked_languages(html: bytes, url: str, own: Version) -> set[str]:
    """Of the versions of its own site that a page links to."""
    word = own.written.strip("/=.")
    probes = (own.written.replace(word, name if word in NAMES else NAMES[name]) for name in _PROBES)
    if not any(_names(html, probe.encode()) for probe in probes):
        return set()
    languages = {own.language}
    for link in list(dict.fromkeys(_LINK.findall(html)))[:MOST_LINKS]:
        with suppress(ValueError):
            linked = version_of(urljoin(url, link.decode(errors="replace").replace("&amp;", "&")))
            languages |= {linked.language} if linked and linked.site == own.site else set()
    return languages


def _names(html: bytes, probe: bytes) -> bool:
    """As a whole word: "/ha" also starts "/handbook"."""
    return contains(html, probe) and (probe.endswith(b".") or bool(re.search(re.escape(probe) + rb"(?![a-z])", html)))
