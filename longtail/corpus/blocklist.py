"""A user's list of domains."""

import re

from longtail.errors import UsageError
from longtail.filters.hosts import DOMAIN, host_of
from longtail.storage.userfiles import read_lines

COMMENT = re.compile(r"(^|\s)#.*|^!.*")
SEPARATORS = re.compile(r"""[\s,;"'|^]+""")
SITE = re.compile(rf"{DOMAIN.pattern}|\d+\.\d+\.\d+\.\d+")
TOP_LEVEL = re.compile(r"\*?\.([a-z][a-z0-9-]+)|([a-z]{2})", re.IGNORECASE)
NOT_A_SITE = ("0.0.0.0", "127.0.0.1")  # how each line of a hosts file starts
MOST_TITLE_ROWS = 5


def read_domains(path: str) -> frozenset[str]:
    """Every domain or URL in a file, which may have a title, a header and other cells."""
    domains: set[str] = set()
    rows = 0
    for number, line in enumerate(read_lines(path), 1):
        cells = [cell for cell in SEPARATORS.split(COMMENT.sub("", line)) if cell]
        rows += bool(cells)
        if found := _domains_in(cells):
            domains.update(found)
        elif cells and "localhost" not in line and (domains or rows > MOST_TITLE_ROWS):
            raise UsageError(f"Line {number} of {path} names no domain: mend it, or start it with #.")
    if rows and not domains:
        raise UsageError(f"{path} names no domain: write one a line, like example.org.")
    return frozenset(domains)


def _domains_in(cells: list[str]) -> list[str]:
    if len(cells) == 1 and (whole := TOP_LEVEL.fullmatch(cells[0])):
        return [(whole[1] or whole[2]).lower()]
    hosts = (cell if SITE.fullmatch(cell) else host_of(cell.lstrip("*.")) or "" for cell in cells)
    return [_without_www(host) for host in hosts if SITE.fullmatch(host) and host not in NOT_A_SITE]


def _without_www(host: str) -> str:
    """www.example.org stands for its whole site, but www.gov.uk not for every site under gov.uk."""
    return host if re.fullmatch(r"www\.(\w{2,3}\.\w\w|\w+)", host) else host.removeprefix("www.")
