"""What one of our models knows. This is light to import: no Numba and no weights."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from longtail.errors import UsageError

FORMAT = 1
CATALOGUE = "languages.json"
SHIPPED = str(Path(__file__).with_name("shipped"))


@dataclass(frozen=True)
class Column:
    """One language model. A label has two where a user added text to a language that was known."""

    label: str
    script: str  # as `words.script_names` has it: Japanese is Hani
    lines: int  # of training text
    letters: int
    names: list[str]  # what users may type for it, in lower case
    added: bool = False


@dataclass(frozen=True)
class Catalogue:
    folder: str
    version: str
    columns: list[Column]


def read_catalogue(folder: str) -> Catalogue:
    try:
        content = json.loads(Path(folder, CATALOGUE).read_bytes())
        if content["format"] == FORMAT:
            return Catalogue(folder, content["version"], [Column(**column) for column in content["columns"]])
    except (OSError, ValueError, KeyError, TypeError):
        pass
    raise UsageError(f"{folder} holds no language model of format {FORMAT}: make one with `longtail language add`.")


@cache
def shipped_catalogue() -> Catalogue:
    return read_catalogue(SHIPPED)
