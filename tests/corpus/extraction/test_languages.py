"""News in 14 languages, in model-written templates that the model was not trained on."""

# ruff: noqa: E501

from collections import Counter, defaultdict
from html import escape

import pytest

import longtail
from longtail.corpus.extraction import extract_pages
from longtail.corpus.extraction.lines import clean_lines
from longtail.corpus.pages import Page
from longtail.corpus.sample import response_record
from longtail.filters.privacy import mask_text
from tests.crawls import rows_of, write_warc

MENU = "".join(f'<li><a href="/{name}">{name}</a></li>' for name in ("Home", "World", "Sport", "Culture", "Contact us"))
STORIES = '<a href="/1">Ten things you missed this week</a><br><a href="/2">Why the harvest came early this year</a>'
COOKIES = "We use cookies to improve your experience on our website. By continuing to browse, you agree to their use."
RIGHTS = "© 2024 Example Media Group. All rights reserved. No part of this site may be reproduced without permission."
ABOUT = "The Daily Example is an independent newspaper, written by volunteers and paid for by readers like you."

# Each template, and the form of its paragraphs.
TEMPLATES = {
    "semantic": (
        f'<header><a href="/">The Daily Example</a><nav><ul>{MENU}</ul></nav></header><main><article><h1>{{title}}</h1>'
        f"{{text}}</article></main><aside><h3>Most read</h3>{STORIES}</aside><footer><p>{RIGHTS}</p></footer>",
        "<p>{}</p>",
    ),
    "blog": (
        f'<div id="cookie-notice"><p>{COOKIES}</p><button>Accept</button></div><div id="page"><div id="masthead">'
        f'<h1 class="site-title">The Daily Example</h1><ul class="menu">{MENU}</ul></div><div class="post hentry">'
        '<h2 class="entry-title">{title}</h2><div class="entry-content">{text}<div class="sharedaddy"><h3>Share this:</h3>'
        '<a href="/f">Facebook</a> <a href="/t">Twitter</a></div></div></div><div id="secondary"><div class="widget">'
        f'<h3>About us</h3><p>{ABOUT}</p></div></div><div id="colophon">{RIGHTS}</div></div>',
        "<p>{}</p>",
    ),
    "unnamed": (
        f"<div><ul>{MENU}</ul></div><div><div><h1>{{title}}</h1>{{text}}</div><div><h4>Most read</h4>{STORIES}</div></div>"
        f'<div>{RIGHTS} <a href="/privacy">Privacy</a></div>',
        "<div>{}</div>",
    ),
    "table": (
        f'<table><tr><td colspan="2"><font size="5">The Daily Example</font></td></tr><tr><td><ul>{MENU}</ul>{STORIES}</td>'
        f'<td><b>{{title}}</b><br><br>{{text}}</td></tr><tr><td colspan="2"><small>{RIGHTS}</small></td></tr></table>',
        "{}<br><br>",
    ),
    "utility classes": (
        f'<div id="root"><div class="flex h-16"><ul class="flex gap-4">{MENU}</ul></div><div class="mx-auto max-w-3xl">'
        '<h1 class="text-3xl font-bold">{title}</h1><section class="mt-8">{text}</section></div><div class="bg-gray-100">'
        "<form><p>Get the best of our stories in your inbox every morning.</p><input><button>Subscribe</button></form></div>"
        f'<div class="fixed bottom-0" role="dialog">{COOKIES}</div><div class="py-8 text-sm">{RIGHTS}</div></div>',
        '<p class="mb-4"><span>{}</span></p>',
    ),
    "flat": (
        f'<nav><ul>{MENU}</ul></nav><div class="cookie-banner">{COOKIES}</div><p>{{title}}</p>{{text}}'
        f'<div class="newsletter">Sign up for our newsletter and never miss a story.</div><footer>{RIGHTS}</footer>',
        "<p>{}</p>",
    ),
    "web form": (
        f'<form id="aspnetForm"><div class="top"><ul>{MENU}</ul></div><div class="crumbs"><a href="/">Home</a> » News</div>'
        f'<div class="left"><h3>About us</h3>{ABOUT}<br>{STORIES}</div><div class="center"><h2>{{title}}</h2>'
        f'<span id="ctl00_lblBody">{{text}}</span></div><div class="foot">{RIGHTS}</div></form>',
        "{}<br>",
    ),
    "comments": (
        f'<div class="navbar"><ul>{MENU}</ul></div><div id="content"><h1>{{title}}</h1>{{text}}<div class="related">'
        f'<h3>Read also</h3>{STORIES}</div></div><div id="comments"><h3>Leave a reply</h3><p>Your email address will not '
        f'be published. Required fields are marked.</p></div><div class="ad">Advertisement</div><div id="footer">{RIGHTS}</div>',
        "<p>{}</p>",
    ),
    "magazine": (
        f'<a class="skip-link" href="#c">Skip to content</a><div class="layout has-sidebar"><div class="topnav"><ul>{MENU}</ul>'
        '</div><article class="post category-social tag-footer"><header><h1>{title}</h1></header><div class="c-rte">{text}</div>'
        '<footer>Filed under <a href="/w">World</a>. Found a mistake? Write to our editors.</footer></article>'
        f"<aside><h2>About us</h2><p>{ABOUT}</p><p>{COOKIES}</p></aside></div><footer><p>{ABOUT}</p><p>{RIGHTS}</p></footer>",
        '<div class="block"><div class="inner"><p>{}</p></div></div>',
    ),
    "consent wall": (
        f'<div class="gdpr"><h2>We value your privacy</h2><p>{COOKIES}</p><p>We and our partners store and access information '
        "on your device, and process personal data, for personalised advertising and audience measurement.</p>"
        f'<a href="/ok">I agree</a></div><header><h1>The Daily Example</h1><p>News you can trust since 1921</p><ul>{MENU}</ul>'
        f"</header><main><p>{{title}}</p>{{text}}</main><footer>{RIGHTS}</footer>",
        "<p>{}</p>",
    ),
    "hashed classes": (
        f'<div class="css-1x9k"><div class="css-77qa"><span>The Daily Example</span><ul>{MENU}</ul></div><div class="css-0b2e">'
        '<div class="css-k3j1">{title}</div>{text}</div><div class="css-zz10"><div>Most read</div>'
        f'{STORIES}</div><div class="css-9fw2"><div>{RIGHTS}</div><a href="/t">Terms of use</a></div></div>',
        '<div class="css-p4r4">{}</div>',
    ),
    "teasers": (
        f'<div id="header"><ul>{MENU}</ul></div><div id="sidebar">'
        + f'<div><h4><a href="/s">Council approves the new bridge</a></h4><p>{ABOUT} <a href="/s">Read more</a></p></div>'
        * 4
        + f'</div><div id="main"><h2>{{title}}</h2>{{text}}<p class="share">Share this article with your friends</p></div>'
        f'<div id="footer"><p>{RIGHTS}</p></div>',
        "<p>{}</p>",
    ),
    "inline adverts": (
        f"<nav>{STORIES}</nav><article><h1>{{title}}</h1>{{text}}"
        '<div class="newsletter-signup"><p>Sign up for our newsletter and get the top stories in your inbox every day.</p></div>'
        f'<aside class="related"><h3>Read also</h3>{STORIES}</aside></article><footer>{RIGHTS}</footer>',
        '<p>{}</p><div class="ad-slot">Advertisement</div>',
    ),
    "live blog": (
        f'<div class="menu"><ul>{MENU}</ul></div><div class="content"><h1>{{title}}</h1><ol>{{text}}</ol></div>'
        f'<div class="copyright">{RIGHTS}</div>',
        "<li>{}</li>",
    ),
    "german": (
        f'<div id="kopf"><ul>{MENU}</ul></div><div id="inhalt"><h3>{{title}}</h3>{{text}}</div><div id="rechts"><p>{ABOUT}</p>'
        f'{STORIES}</div><div id="fuss"><p>{RIGHTS}</p></div>',
        "<p>{}</p>",
    ),
    "rules": (
        f'<center><a href="/">Home</a> | <a href="/n">News</a></center><hr><h2>{{title}}</h2>{{text}}<hr><address>{RIGHTS}</address>',
        "<p><font face=Arial>{}</font>",
    ),
}


@pytest.fixture(scope="module")
def documents(data):
    folder, found = data / "bitext" / "ntrex", defaultdict(lambda: defaultdict(list))
    names = (folder / "DOCUMENT_IDS.tsv").read_text().split()
    for path in sorted(folder.glob("newstest*.txt")):
        for name, line in zip(names, path.read_bytes().decode().split("\n"), strict=False):
            found[path.name][name].append(" ".join(clean_lines(line).split()))
    return {language: list(by_name.values()) for language, by_name in found.items()}


def wrap(lines, template):
    frame, paragraph = TEMPLATES[template]
    body = frame.format(title=escape(lines[0]), text="".join(paragraph.format(escape(line)) for line in lines[1:]))
    title = f"{escape(lines[0])} | " * (len(lines) % 2) + "The Daily Example"
    return Page(None, None, 0, f"<!doctype html><title>{title}</title><body>{body}".encode(), is_html=True)


@pytest.mark.parametrize("template", TEMPLATES)
def test_every_language_keeps_its_text_and_loses_the_template(documents, template):
    strays = []
    for language, originals in documents.items():
        results = extract_pages([wrap(lines, template) for lines in originals], "longtail")
        found = [line for result in results for line in result.text.split("\n")]
        wanted = {line for lines in originals for line in lines}
        strays += [line for line in found if line not in wanted]
        assert sum(map(len, wanted.intersection(found))) >= 0.99 * sum(map(len, wanted)), language
    assert len(strays) <= 1  # in 1,722 pages


def test_a_default_build_keeps_the_text_and_none_of_the_template(documents, tmp_path, in_process):
    originals = {
        f"https://{number}-{place}.example/": (language, lines, list(TEMPLATES)[(number + place) % len(TEMPLATES)])
        for place, (language, texts) in enumerate(documents.items())
        for number, lines in enumerate(texts)
    }
    records = [response_record(url, wrap(lines, template).payload) for url, (_, lines, template) in originals.items()]
    longtail.build(write_warc(tmp_path / "news.warc.gz", records), tmp_path / "out")
    published = defaultdict(set)
    for row in rows_of(tmp_path / "out"):
        published[row["url"]].update(row["text"].split("\n"))
    kept, whole = Counter(), Counter()
    for url, (language, lines, _) in originals.items():
        masked = set(map(mask_text, lines))
        assert published[url] <= masked
        kept[language] += sum(map(len, published[url]))
        whole[language] += sum(map(len, masked))
    shares = {language: kept[language] / whole[language] for language in whole}
    assert min(shares.values()) >= 0.95
