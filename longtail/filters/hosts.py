"""Host names, and lists of domains."""

from collections.abc import Container
from urllib.parse import urlsplit


def host_of(url: str | None) -> str | None:
    """In lower case and ASCII. A bare `example.org/page` has a host too."""
    try:
        host = (urlsplit(url if "//" in url else f"//{url}").hostname or "").strip(".") if url else ""
        return (host if host.isascii() else host.encode("idna").decode()) or None
    except ValueError:
        return None


def is_listed(url: str | None, domains: Container[str]) -> bool:
    """Whether the URL is on one of the domains or their subdomains."""
    labels = (host_of(url) or "").split(".")
    return any(".".join(labels[first:]) in domains for first in range(len(labels)))
