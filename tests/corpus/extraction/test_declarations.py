import pytest

from longtail.corpus.extraction import extract_pages
from longtail.corpus.pages import Page

BY_SA = "https://creativecommons.org/licenses/by-sa/4.0/deed.de"


def extract(html, url="https://example.org/hsb/page"):
    return extract_pages([Page(url, None, 0, html.encode(), is_html=True)], "longtail")[0]


@pytest.mark.parametrize(
    ("html", "reason"),
    [
        ('<meta name="robots" content="index, NoAI, noimageai">', "noai"),
        ("<p>Text</p><META CONTENT=noai NAME=CCBot>", "noai"),
        ('<meta name="tdm-reservation" content="1"/>', "tdm_reservation"),
        ('<meta name="tdm-reservation" content="0">', None),
        ('<meta name="robots" content="noimageai">', None),
        ('<meta name="keywords" content="noai">', None),
        ('<!-- <meta name="robots" content="noai"> --><p>noai', None),
    ],
)
def test_opt_outs(html, reason):
    assert extract(html).opt_out == reason


def test_alternates_are_absolute_web_addresses():
    links = (
        '<link rel="alternate" hreflang="de" href="../de/seite?a=1&amp;b=2">'
        * 2
        + '<link rel="Alternate" hreflang="dsb" href="//example.net/bok">'
        '<link rel="alternate" hreflang="en" href="javascript:go()"><link rel="alternate" hreflang="fr" href="//[">'
        '<link rel="canonical" hreflang="hsb" href="/hsb"><link rel="alternate" href="/feed">'
    )
    assert extract(links).alternates == [
        ("de", "https://example.org/de/seite?a=1&b=2"),
        ("dsb", "https://example.net/bok"),
    ]
    assert extract(links, url=None).alternates == []
    based = '<base href="https://example.com/x/"><link rel="alternate" hreflang="de" href="de">'
    assert extract(based).alternates == [("de", "https://example.com/x/de")]


@pytest.mark.parametrize(
    ("html", "licence"),
    [
        (f'<link rel="license" href="{BY_SA}">', "CC-BY-SA-4.0"),
        (f'<meta name="DC.rights" content="{BY_SA}">', "CC-BY-SA-4.0"),
        (f'<div id="footer"><p><a href="{BY_SA}">Some rights reserved</a>', "CC-BY-SA-4.0"),
        ('<a rel="license" href="//creativecommons.org/publicdomain/zero/1.0/">CC0</a>', "CC0-1.0"),
        (f'<p>An essay on <a href="{BY_SA}">a licence</a>', None),
        (f'<figure><figcaption><a rel="license" href="{BY_SA}">Photo</a>', None),
        (f'<footer><a href="{BY_SA}">a</a><a href="https://creativecommons.org/licenses/by-nc/4.0/">b</a>', None),
    ],
)
def test_only_the_pages_own_licence_counts(html, licence):
    assert extract(html).licence == licence
