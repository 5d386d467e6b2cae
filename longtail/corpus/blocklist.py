"""A user's list of domains."""

import re
from functools import lru_cache

from longtail.errors import UsageError
from longtail.filters.hosts import host_of
from longtail.storage.userfiles import read_lines

COMMENT = re.compile(r"(^|\s)#.*|^!.*")
SEPARATORS = re.compile(r"""[\s,;"'|^]+""")
DOMAIN = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)+")
NOT_A_SITE = ("0.0.0.0", "127.0.0.1")  # how each line of a hosts file starts
MOST_TITLE_ROWS = 5


@lru_cache(maxsize=1)
def read_domains(path: str, version: str | None = None) -> frozenset[str]:
    """One domain or URL a line, perhaps among other cells, after a title or header. `version` renews the cache."""
    domains: set[str] = set()
    rows = 0
    for number, line in enumerate(read_lines(path), 1):
        cells = [cell for cell in SEPARATORS.split(COMMENT.sub("", line)) if cell]
        rows += bool(cells)
        hosts = (cell if DOMAIN.fullmatch(cell) else host_of(cell.lstrip("*.")) or "" for cell in cells)
        if domain := next((host for host in hosts if DOMAIN.fullmatch(host) and host not in NOT_A_SITE), None):
            domains.add(domain.removeprefix("www."))
        elif cells and "localhost" not in line and (domains or rows > MOST_TITLE_ROWS):
            raise UsageError(f"Line {number} of {path} names no domain: mend it, or start it with #.")
    if rows and not domains:
        raise UsageError(f"{path} names no domain: write one a line, like example.org.")
    return frozenset(domains)
