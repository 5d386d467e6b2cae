"""Clean text and template phrases in many languages."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from random import Random

from longtail.storage.userfiles import read_lines, read_rows

FOLDS = 5
_STOPS = ".。।።۔։။។།᙮᱾꓿"
# What stays as it is in a template of any language.
_WORDS = re.compile(
    r"(?P<kept>\b(?:cookies?|facebook|twitter|instagram|youtube|whatsapp|javascript|rss|wordpress)\b|\[[A-Z]+\]|http\S+)"
    r"|[^\W\d]+(?:[ '’-](?!cookie|facebook|twitter|instagram|javascript)[^\W\d]+)*",
    re.IGNORECASE,
)


@dataclass
class Language:
    sentences: list[str] = field(default_factory=list)
    phrases: dict[str, list[str]] = field(default_factory=dict)  # model-written, by kind

    @cached_property
    def spaced(self) -> bool:
        text = " ".join(self.sentences[:50])
        return text.count(" ") > len(text) / 14

    @cached_property
    def density(self) -> float:
        """Characters for each Latin letter."""
        text = "".join(self.sentences[:50])
        return 0.35 if sum("\u3040" <= char < "\ud7b0" for char in text) > len(text) / 2 else 1.0

    @cached_property
    def stop(self) -> str:
        ends = [sentence[-1] for sentence in self.sentences[:50]]
        commonest = max(sorted(set(ends)), key=ends.count)
        return commonest if commonest in _STOPS else ""

    @cached_property
    def comma(self) -> str:
        return max(",，、،፣", key="".join(self.sentences[:50]).count)

    def fragment(self, random: Random, letters: int) -> str:
        """A run of words about as long as so many Latin letters, with no sentence end."""
        size = max(2, round(letters * self.density))
        text = random.choice(self.sentences)
        while len(text) < size + 10:
            text += " " + random.choice(self.sentences)
        text = re.sub(f'[{_STOPS}!?,，、;"“”()]', "", text)
        start = random.randrange(max(1, len(text) - size))
        if not self.spaced:
            return text[start : start + size].strip()
        start, stop = text.rfind(" ", 0, start + 1) + 1, text.find(" ", start + size - 3)
        return text[start : stop if stop > start else None].strip()

    def prose(self, random: Random, letters: int) -> str:
        text = random.choice(self.sentences)
        while len(text) < letters * self.density - 60:
            text += " " * (self.density == 1) + random.choice(self.sentences)
        return text

    def imitate(self, random: Random, text: str) -> str:
        """A line of the same shape as `text`, in this language's words."""

        def replace(match: re.Match[str]) -> str:
            if match["kept"]:
                return match[0]
            words = self.fragment(random, len(match[0]))
            if len(match[0]) > 3 and match[0].isupper():
                return words.upper()
            return capitalised(words) if match[0][0].isupper() else words

        return re.sub(r"(?<![\d.])\.(?= |$)", self.stop, _WORDS.sub(replace, text))


def capitalised(text: str) -> str:
    return text if "\u10d0" <= text[:1] < "\u1100" else text[:1].upper() + text[1:]


def read_parallel(data: Path, name: str) -> dict[str, list[str]]:
    texts = defaultdict(list)
    for line in read_lines(data / "lid" / f"{name}.tsv.xz"):
        label, text = line.split("\t", 1)
        texts[label].append(text)
    return texts


def language_fold(label: str) -> int:
    """The scripts of one language share a fold."""
    return Random(label[:3]).randrange(FOLDS)


def passage_fold(position: int, passages: int) -> int:
    """The texts are parallel, so a passage is in the same fold in every language."""
    return position * FOLDS // passages


def read_languages(data: Path, held_out: int | None) -> dict[str, Language]:
    """Everything but the languages and the passages of the fold `held_out`."""
    languages: dict[str, Language] = defaultdict(Language)
    for name in ("sib200", "udhr"):
        for label, texts in read_parallel(data, name).items():
            kept = [text for at, text in enumerate(texts) if passage_fold(at, len(texts)) != held_out]
            languages[label].sentences += kept
    for row in read_rows(Path(__file__).with_name("phrases.tsv"), ["language", "kind", "phrases"]):
        languages[row["language"]].phrases[row["kind"]] = row["phrases"].split("|")
    return {label: value for label, value in languages.items() if value.sentences and language_fold(label) != held_out}


def read_dialogue(data: Path, held_out: int | None) -> list[list[str]]:
    """Tatoeba's short, spoken sentences, by language."""
    paths = sorted((data / "bitext" / "tatoeba").glob("tatoeba.*"))
    return [list(read_lines(path)) for path in paths if language_fold(path.suffix[1:]) != held_out]
