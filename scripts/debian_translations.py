"""Translated interface text from Debian's packages of Firefox, LibreOffice and MediaWiki."""

import gettext
import io
import json
import re
import subprocess
import tarfile
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

from longtail.filters.language.codes import iso_code

# Locales whose code is not their language's.
LOCALES = {"son": "ses", "nah": "nhn", "roa-tara": "", "map-bms": "", "cbk-zam": "cbk", "als": "gsw", "mo": ""}
# Documentation, duplicates, machine conversions, and varieties whose messages are mostly a bigger language's.
SKIPPED = {
    "qqq", "en", "sh", "sh-latn", "eml", "no", "simple", "tzm", "kk-arab", "kk-latn", "tg-latn", "tt-latn", "crh-ro",
    "ko-kp", "nds-nl", "aig", "gpe", "frc", "isv-cyrl", "isv-latn", "gan-hans", "gan-hant", "gan", "hsn", "cpx",
    "cpx-hans", "cpx-hant", "cdo-hant", "hak-hans", "hak-hant", "ase", "chn", "nys", "acm", "vmf", "sli", "jut",
    "aae", "ary-arab", "ike-latn", "ruq-cyrl", "ruq-latn", "luz", "bqi", "hno", "mui", "bew", "kiu", "sei", "tok",
}  # fmt: skip
# An untranslated message falls back to one of these.
FALLBACKS = [
    "en", "ru", "es", "fr", "de", "pt", "it", "id", "nl", "hi", "zh-hans", "zh-hant", "fa", "ar", "tr", "pl", "uk",
]  # fmt: skip
MARKUP = re.compile(r"\{\{[^{}|]*\|?|\{[^{}]*\}|\[\[[^\]|]*\|?|<[^>]*>|https?://\S+|[$%&]\(?\w+[$%;)]?S?|\\n")
WORD = re.compile(r"[^\W\d_]+")


def _members(package: Path, pattern: str) -> Iterator[tuple[str, bytes]]:
    archive = subprocess.run(["dpkg-deb", "--fsys-tarfile", package], capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        for member in files:
            if member.isfile() and fnmatch(member.name, pattern) and (file := files.extractfile(member)):
                yield member.name, file.read()


def _firefox(package: Path) -> Iterator[tuple[str, str]]:
    for name, content in _members(package, "*.xpi"):
        locale = name.partition("langpack-")[2].partition("@")[0]
        with zipfile.ZipFile(io.BytesIO(content)) as pack:
            for path in pack.namelist():
                if path.endswith((".ftl", ".properties")) and not re.search("devtools|Names|/dom/|/layout/", path):
                    for message in re.findall(r"^[ .\w-]+= *(.+)", pack.read(path).decode(), re.MULTILINE):
                        yield locale, message


def _libreoffice(package: Path) -> Iterator[tuple[str, str]]:
    for name, content in _members(package, "*.mo"):
        for message in gettext.GNUTranslations(io.BytesIO(content))._catalog.values():  # type: ignore[attr-defined]
            if "Content-Type" not in message:
                yield name.split("/")[-3].replace("_", "-"), re.sub("[~_]", "", message)


def _mediawiki(package: Path) -> Iterator[tuple[str, str]]:
    for name, content in _members(package, "*/i18n/*.json"):
        if not re.search("/(api|lib|vendor|installer)/", name):
            for message in json.loads(content).values():
                if isinstance(message, str):
                    yield Path(name).stem, message


def translations(folder: Path) -> Iterator[tuple[str, str]]:
    """Each translated message with its language, as `code_locale.NAME`, since locales differ in script."""
    readers = {
        "firefox-esr-l10n-*.deb": _firefox,
        "libreoffice-l10n-*.deb": _libreoffice,
        "mediawiki_*.deb": _mediawiki,
    }
    messages: dict[str, set[str]] = defaultdict(set)
    for pattern, read in readers.items():
        for package in sorted(folder.glob(pattern)):
            for locale, message in read(package):
                text = " ".join(re.sub(r"[\[\]{}|*#=]|''+", " ", MARKUP.sub(" ", message)).split())
                messages[locale.lower()].add(text)
    messages["en"] |= messages["en-gb"] | messages["en-ca"]
    uses = Counter(word for message in messages["en"] for word in WORD.findall(message.lower()))
    english = {word for word, count in uses.items() if count > 1 and len(word) > 2}
    for locale, texts in sorted(messages.items()):
        base = locale.partition("-")[0].partition("@")[0]
        code = LOCALES.get(locale, iso_code(base) if len(base) <= 3 else None)
        if not code or locale in SKIPPED:
            continue
        if not any(base == fallback.partition("-")[0] for fallback in FALLBACKS):
            texts = texts.difference(*(messages[fallback] for fallback in FALLBACKS))
        for text in texts:
            words = WORD.findall(text.lower())
            if base in ("en", "sco", "pcm") or 2 * sum(word in english for word in words) < len(words):
                yield f"{code}_locale.{locale}", text
