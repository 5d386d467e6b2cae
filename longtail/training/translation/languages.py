"""A language's names, as translation models and LLMs want them."""

import re
from dataclasses import dataclass

import iso639

from longtail.errors import UsageError
from longtail.filters.language.labels import resolve_languages


@dataclass(frozen=True)
class Language:
    name: str  # in English
    codes: tuple[str, ...]  # labels such as deu_Latn, then ISO 639-3 and 639-1


@dataclass(frozen=True)
class Direction:
    """How a model is told the two languages."""

    prefix: str = ""
    source_token: str | None = None
    target_token: str | None = None


def language(typed: str | None) -> Language:
    """Any ISO 639 language will do, since a translator may know one that our identifier doesn't."""
    if not typed:
        raise UsageError("This job needs the language to make text in: give --target-language.")
    code, script = re.fullmatch(r"(.*?)(?:[-_]([A-Za-z]{4}))?", typed.strip(), re.DOTALL).groups()  # type: ignore[union-attr]
    try:
        found = iso639.Language.match(code.lower() if len(code) <= 3 else code.title())
    except iso639.LanguageNotFoundError:
        found = iso639.Language.match(resolve_languages([typed])[0].partition("_")[0])
    try:
        labels = (f"{found.part3}_{script.title()}",) if script else resolve_languages([found.part3])
    except UsageError:
        labels = ()
    labels = tuple(sorted(labels, key=lambda label: not label.startswith(found.part3)))
    return Language(re.sub(r" \(.*", "", found.name), (*labels, found.part3, *filter(None, [found.part1])))
