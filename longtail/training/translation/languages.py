"""A language's names, as translation models and LLMs want them."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import iso639

from longtail.errors import UsageError
from longtail.filters.language.codes import SAME_SCRIPT
from longtail.filters.language.equivalents import equivalent_codes
from longtail.filters.language.labels import resolve_languages

TAG = re.compile(r"(.*?)(?:[-_]([A-Za-z]{4}))?(?:[-_]([A-Za-z]{2}|\d{3}))?", re.DOTALL)  # language, script, region
TRADITIONAL_REGIONS = ("TW", "HK", "MO")
# Other names that models have for a script. NLLB's Santali is in Ol Chiki, whatever its token says.
SCRIPT_NAMES = {"Kore": ("Hang",), "Olck": ("Beng",)}
# An LLM is given the ISO 15924 code of any other script.
ENGLISH_SCRIPT_NAMES = {"Arab": "Arabic", "Beng": "Bengali", "Cyrl": "Cyrillic", "Deva": "Devanagari", "Latn": "Latin"}
PRIVATE_CODES = {"nso": ("ns",)}  # M2M-100's


@dataclass(frozen=True)
class Language:
    name: str  # in English
    codes: tuple[str, ...]  # ISO 639-3 and 639-1, the closest first
    script: str | None  # if the user named one
    labels: tuple[str, ...]  # our identifier's, for the language or the members of a macrolanguage

    @property
    def name_with_script(self) -> str:
        """For an LLM, which would else write the script that it knows best. A language's only script is left out."""
        usual = {label.partition("_")[2] for label in self.labels}
        if not self.script or usual == {self.script} or self.script in SAME_SCRIPT:  # Chinese or Korean
            return self.name
        return f"{self.name} ({ENGLISH_SCRIPT_NAMES.get(self.script, self.script)} script)"

    def is_same(self, other: "Language") -> bool:
        """Text in two scripts of one language is not the same."""
        return self.name == other.name and len({self.script, other.script} - {None}) < 2

    def among(self, known: Collection[str]) -> list[str]:
        """Those of a model's codes, such as `de` or `deu_Latn`, that fit best. With several, the user must choose."""
        if self.script:
            scripts = self.script, *SCRIPT_NAMES.get(self.script, ())
            spellings = [f"{code}_{script}" for script in scripts for code in self.codes]
            return [code for code in (*spellings, *self.codes) if code in known][:1]
        for code in self.codes:
            if code in known:
                return [code]
            if written := sorted(each for each in known if re.fullmatch(f"{code}_[A-Z][a-z]{{3}}", each)):
                simplified = [each for each in written if each.endswith("_Hans")]
                return simplified or [each for each in written if each in self.labels] or written
        return [label for label in self.labels if label in known]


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
    code, script, region = TAG.fullmatch(typed.strip()).groups("")  # type: ignore[union-attr]
    try:
        found = iso639.Language.match(code.lower() if len(code) <= 3 else code.title())
    except iso639.LanguageNotFoundError:
        found = iso639.Language.match(resolve_languages([typed])[0].partition("_")[0])
    try:
        labels = resolve_languages([found.part3])
    except UsageError:
        labels = ()
    codes = (*equivalent_codes(found.part3), *PRIVATE_CODES.get(found.part3, ()))
    script = script.title()
    if script in ("", "Hani"):  # our label for both kinds of Chinese characters
        script = "Hant" if "zh" in codes and region.upper() in TRADITIONAL_REGIONS else ""
    name = "Traditional Chinese" if "zh" in codes and script == "Hant" else re.sub(r" \(.*", "", found.name)
    return Language(name, codes, script or None, labels)
