"""The demo's crawl. Its pages are model-written, and no speaker has checked them."""

import gzip
import tomllib
from collections.abc import Iterator, Sequence
from html import escape
from importlib.resources import files
from typing import Any

DATE = "2026-01-15T12:00:00Z"
TEMPLATE = """<!DOCTYPE html>
<html><head><title>{title}</title>{head}</head>
<body>
<div id="cookie-banner">We use cookies to improve your experience. <a href="/privacy">Accept all</a></div>
<header><nav><ul><li><a href="/">Home</a></li><li><a href="/news">News</a></li><li><a href="/shop">Shop</a></li>
<li><a href="/login">Log in</a></li></ul></nav></header>
<main><article><h1>{title}</h1>
{paragraphs}
</article></main>
<aside class="sidebar"><a href="/share">Share this page</a> <a href="/newsletter">Subscribe</a></aside>
<footer>&copy; 2026 All rights reserved. <a href="/imprint">Imprint</a> | <a href="/terms">Terms</a></footer>
</body></html>
"""


def sample_warc() -> bytes:
    """The crawl as a WARC file, one gzip member a record."""
    return b"".join(gzip.compress(record, mtime=0) for record in _records())


def render_page(title: str, paragraphs: Sequence[str], head: str = "") -> str:
    body = "\n".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs)
    return TEMPLATE.format(title=escape(title), head=head, paragraphs=body)


def response_record(url: str, body: bytes, headers: str = "Content-Type: text/html", status: str = "200 OK") -> bytes:
    block = f"HTTP/1.1 {status}\r\n{headers}\r\n\r\n".encode() + body
    head = f"WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: {url}\r\nWARC-Date: {DATE}\r\n"
    head += f"Content-Type: application/http; msgtype=response\r\nContent-Length: {len(block)}\r\n\r\n"
    return head.encode() + block + b"\r\n\r\n"


def _records() -> Iterator[bytes]:
    pages = tomllib.loads(files(__name__).joinpath("pages.toml").read_text(encoding="utf-8"))
    for name, page in pages.items():
        page = pages.get(page.get("copy_of"), {}) | page
        yield _record(f"https://{name}", page)


def _record(url: str, page: dict[str, Any]) -> bytes:
    title, *paragraphs = page["text"].strip().replace(*page.get("edit", ("", ""))).split("\n")
    head = page.get("head", "")
    for language, other in page.get("alternates", {}).items():
        head += f'<link rel="alternate" hreflang="{language}" href="https://{other}">'
    charset = page.get("charset", "utf-8")
    html = render_page(title, paragraphs, head).encode(charset)
    return response_record(url, html, f"Content-Type: text/html; charset={charset}")
