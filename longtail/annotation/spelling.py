"""People type `Yes` and `yes.`, or `1` and `1.0`. The commonest spelling stands for the others."""

import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable

from longtail.annotation.columns import Column

_WHOLE_NUMBER = re.compile(r"-?\d+\.0")  # pandas writes a column with a gap so

log = logging.getLogger(__name__)


def caseless(name: str) -> str:
    return unicodedata.normalize("NFKC", name.removesuffix(".0") if _WHOLE_NUMBER.fullmatch(name) else name).casefold()


def folded(label: str) -> str:
    """Without a final period, too. An ellipsis stays."""
    return caseless(re.sub(r"(?<=[^.])\.$", "", label))


def usual_spellings(column: Column, key: Callable[[str], str] = folded) -> dict[str, str]:
    spellings = defaultdict(list)
    for _, name in sorted(zip((-column.counts()).tolist(), column.names, strict=True)):
        spellings[key(name)].append(name)
    if usual := {other: same[0] for same in spellings.values() for other in same[1:]}:
        log.warning("Note: %s.", ", ".join(f"{other!r} counts as {name!r}" for other, name in usual.items()))
    return usual


def respelled(column: Column, usual: dict[str, str]) -> Column:
    return column.renamed(lambda name: usual.get(name, name))
