"""Training documents in the forms that the scorer meets: whole pages, main text and single lines, in any language."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random

from longtail.filters.quality.network import ENDS
from longtail.settings.quality import CATEGORIES
from longtail.training.lines.examples import CLEAN, Example, Line
from scripts.line_model.languages import Language, capitalised
from scripts.line_model.passages import Writer

MADE = 0.3  # the weight of a composed line
MASKS = ["[EMAIL]", "[PHONE]"]
DETAILS = [*MASKS * 3, "[IP]", "12.03.2021", "2024-05-17", "9:30", "v3.11.2", "$19.99", "45 €", "www.example.org"]
Lines = list[Line]


def _favour_clean(lines: Sequence[Line], times: int) -> Lines:
    """Outside a whole page, a line should go only on good evidence."""
    return [replace(line, weight=times * line.weight) if line.label == CLEAN else line for line in lines]


def _without_listings(lines: Sequence[Line]) -> Lines:
    """A shop's or a portal's main text is much like a menu, so a weak label counts as clean only near prose."""
    prose = [line.label == CLEAN and len(line.text) > 90 for line in lines]
    return [
        replace(line, weight=0)
        if line.label == CLEAN and line.weight < 1 and not any(prose[max(0, at - 6) : at + 7])
        else line
        for at, line in enumerate(lines)
    ]


def _with_ends(lines: Sequence[Line], start: int, stop: int) -> Lines:
    """A part of a document, between the first and last lines that the network looks at."""
    return [line for at, line in enumerate(lines) if start <= at < stop or not ENDS <= at < len(lines) - ENDS]


@dataclass
class Composer:
    pages: Sequence[Example]
    extracted: Sequence[Example]  # the same pages' main text
    languages: dict[str, Language]
    dialogue: list[list[str]]
    random: Random

    def documents(self) -> Iterator[Lines]:
        for page, extracted in zip(self.pages, self.extracted, strict=True):
            whole = _without_listings(page.lines)
            yield self.crop(whole, 400)
            yield self.crop(_favour_clean(extracted.lines, 4), 300)
            yield self.crop(_favour_clean(self.main_text(page.lines), 2), 300)
            yield self.foreign(self.crop(_favour_clean(extracted.lines, 2), 20))
            yield self.foreign(self.with_headlines(self.crop(whole, 100)))
            for _ in range(2):
                yield self.portal(self.crop(whole, 90))
            yield self.rewritten(page.lines)
            for near in self.around_labels(whole):
                yield self.foreign(near) if self.chance(0.4) else near
            if clean := [
                line for line in extracted.lines if line.label == CLEAN and line.weight and len(line.text) > 40
            ]:
                yield from ([line] for line in self.random.choices(clean, k=6))
        for _ in range(7000):
            yield self.templated(self.language())
        for _ in range(7000):
            language = self.random.choice(self.dense) if self.chance(0.05) else self.language()
            yield _favour_clean(self.passage(language), 3)
        for _ in range(600):
            yield self.template(self.language(), 2)
        for _ in range(30000):
            yield [self.single(self.language())]

    @cached_property
    def choices(self) -> list[Language]:
        """English, languages with phrases of their own, and rare kinds of writing come up more often."""
        return [
            language
            for label, language in self.languages.items()
            for _ in range(
                1
                + 50 * (label == "eng_Latn")
                + 3 * bool(language.phrases)
                + 2 * (not label.endswith("Latn"))
                + 6 * (not language.spaced)
                + 6 * (language.density < 1)
                + 30 * (not language.spaced and not language.stop)
            )
        ]

    @cached_property
    def dense(self) -> list[Language]:
        return [language for language in self.languages.values() if language.density < 1]

    @cached_property
    def junk(self) -> Lines:
        return [line for page in self.pages for line in page.lines if line.weight == 1 and line.label != CLEAN]

    @cached_property
    def headlines(self) -> list[str]:
        return [line.text for line in self.junk if CATEGORIES[line.label] == "navigation" and 35 < len(line.text) < 85]

    def language(self) -> Language:
        return self.random.choice(self.choices)

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def crop(self, lines: Sequence[Line], size: int) -> Lines:
        start = min(max(0, self.random.randint(-size // 2, len(lines))), max(0, len(lines) - size))
        return _with_ends(lines, start, start + size)

    def around_labels(self, lines: Sequence[Line]) -> Iterator[Lines]:
        """The model-made labels are the best that there are, so they are shown again."""
        labelled = [at for at, line in enumerate(lines) if line.weight == 1]
        for at in labelled[::6] if len(labelled) > 6 else labelled:
            near = _with_ends(lines, max(0, at - self.random.randint(10, 45)), at + self.random.randint(15, 45))
            yield [replace(line, weight=2 if line.weight == 1 else line.weight / 4) for line in near]

    def with_headlines(self, lines: Lines) -> Lines:
        """News portals have long lists of other articles among their menus."""
        junk = [at for at, line in enumerate(lines) if line.label != CLEAN and len(line.text) < 30]
        if len(junk) < 30 or self.chance(0.5):
            return lines
        at, mark = self.random.choice(junk), self.random.choice(["", "", "", "", "· ", "» ", "[{}] ", "{} "])
        headlines = [
            mark.format(number) + self.random.choice(self.headlines) + self.random.choice([""] * 9 + ["?", "!", "..."])
            for number in range(1, self.random.randint(6, 25))
        ]
        return [*lines[:at], *(Line(text, CATEGORIES.index("navigation"), 2 * MADE) for text in headlines), *lines[at:]]

    def portal(self, lines: Lines) -> Lines:
        """A page in another language, with lists of links as that language has them."""
        language = self.random.choice(self.dense) if self.chance(0.2) else self.language()
        lines = self.foreign(lines, language)
        junk = [at for at, line in enumerate(lines) if line.label != CLEAN and len(line.text) < 30]
        for at in sorted(self.random.sample(junk, min(len(junk) // 15, self.random.randint(1, 3))), reverse=True):
            links = Writer(language, self.dialogue, self.random).links()
            lines[at:at] = [Line(text, CATEGORIES.index("navigation"), 2 * MADE) for text in links]
        return lines

    def main_text(self, lines: Sequence[Line]) -> Lines:
        """What an extractor would leave: the clean lines, and now and then a neighbour."""
        kept: Lines = []
        was_kept, bullets, leak = False, self.chance(0.4), self.random.choice([0, 0, 0.1, 0.3])
        for line in lines:
            clean = line.label == CLEAN and line.weight > 0
            was_kept = clean or self.chance(leak if was_kept else leak / 20)
            if was_kept:
                listed = bullets and clean and len(line.text) < 100 and kept and len(kept[-1].text) < 100
                kept.append(replace(line, text=f"- {line.text}") if listed else line)
        return kept

    def foreign(self, lines: Lines, language: Language | None = None) -> Lines:
        """The same layout in another language. Junk that then looks like prose doesn't count."""
        language, result = language or self.language(), []
        for line in lines:
            if line.label == CLEAN and len(line.text) > 90:
                result.append(replace(line, text=language.prose(self.random, len(line.text))))
                continue
            text = language.imitate(self.random, line.text[:300])
            marked = any(cue in text.lower() for cue in ("cookie", "©", "|", "javascript"))
            prose = len(line.text) > (90 if language.stop else 30) or (len(line.text) > 30 and line.text[-1] in ".!?")
            result.append(Line(text, line.label, 0 if line.label != CLEAN and prose and not marked else line.weight))
        return result

    def restated(self, example: Example) -> Example:
        """A labelled page in another language, where every label still counts."""
        pairs = zip(self.foreign(list(example.lines)), example.lines, strict=True)
        return Example(example.site, [replace(line, text=other.text) for other, line in pairs])

    def passage(self, language: Language) -> Lines:
        """Clean text of any form, spelled in any way."""
        random, texts = self.random, Writer(language, self.dialogue, self.random).passage()
        if self.chance(0.15):  # sentences end as the keyboard allows, or not at all
            end = random.choice(["", "", "", "::", " |", " .", "፡፡", "..", "/", "॥", "׃"])
            texts = [text.removesuffix(language.stop) + end if text.endswith(language.stop) else text for text in texts]
        if self.chance(0.12):
            texts = self.respelled(texts)
        lines = [Line(self.with_details(text) if self.chance(0.06) else text, CLEAN, 2 * MADE) for text in texts]
        if max(map(len, texts)) > 90 * language.density:  # among paragraphs, it is the short lines that are in doubt
            lines = [replace(line, weight=3 * MADE) if len(line.text) < 20 else line for line in lines]
            if self.chance(0.75):
                lines.insert(0, Line(self.title(language, 20, 110), CLEAN, 5 * MADE))
        elif self.chance(0.3):
            lines.insert(0, Line(self.title(language, 8, 35), CLEAN, 2 * MADE))
        if self.chance(0.3):
            lines.insert(random.randrange(1, len(lines) + 1), Line(self.title(language, 4, 50), CLEAN, MADE))
        if self.chance(0.3) and "offensive" in language.phrases:
            lines.insert(random.randrange(len(lines)), self.offensive(language))
        if self.chance(0.2) and "clean" in language.phrases:
            lines.insert(random.randrange(len(lines)), Line(random.choice(language.phrases["clean"])))
        return lines

    def respelled(self, texts: list[str]) -> list[str]:
        """Some spellings use digits or signs for tones, clicks and glottal stops."""
        signs = self.random.choice(["7", "'", "379", "1234", "1234", "!|", "ǀǁǂǃ", ":", "-=", "'7"])
        letters = "aeiou" if signs == "1234" else self.random.sample("ehnrstuk", self.random.randint(1, 4))
        table = {ord(letter): self.random.choice([letter, ""]) + self.random.choice(signs) for letter in letters}
        return [text.translate(table) for text in texts]

    def with_details(self, text: str) -> str:
        """A sentence stays clean with a mask, a date, a version, a price or a link in it."""
        words = text.split(" ")
        if len(text) > 40:
            for detail in self.random.sample(DETAILS, self.random.randint(1, 2)):
                words.insert(self.random.randrange(len(words) // 3, len(words)), detail)
        return " ".join(words)

    def title(self, language: Language, shortest: int, longest: int) -> str:
        return capitalised(language.fragment(self.random, self.random.randint(shortest, longest)))

    def offensive(self, language: Language) -> Line:
        words = self.random.choice([language.prose(self.random, 0), self.title(language, 15, 60)]).split(" ")
        words.insert(self.random.randint(0, len(words)), self.random.choice(language.phrases["offensive"]))
        return Line(" ".join(words), CATEGORIES.index("offensive"), 3)

    def templated(self, language: Language) -> Lines:
        """A passage inside a template, which is often in English or another big language."""
        site = language if self.chance(0.6) else self.language()
        return self.template(site, 0) + _favour_clean(self.passage(language), 2) + self.template(site, 1)

    def template(self, language: Language, fewest: int) -> Lines:
        return [line for _ in range(self.random.randint(fewest, 4)) for line in self.block(language)]

    def rewritten(self, lines: Sequence[Line]) -> Lines:
        """A real page's template around a passage."""
        clean = [at for at, line in enumerate(lines) if line.label == CLEAN and line.weight]
        if not clean:
            return []
        language, size = self.language(), self.random.randint(10, 40)
        top, bottom = (
            _with_ends(lines[: clean[0]], clean[0] - size, clean[0]),
            _with_ends(lines[clean[-1] + 1 :], 0, size),
        )
        if self.chance(0.6):
            top, bottom = self.foreign(top, language), self.foreign(bottom, language)
        return top + self.passage(language) + bottom

    def block(self, language: Language) -> Lines:
        random = self.random
        if self.chance(0.55):
            return [self.notice(language)]
        items = language.phrases.get("navigation") or [self.title(language, 4, 16) for _ in range(9)]
        items = random.sample(items, min(len(items), random.randint(3, 9)))
        if self.chance(0.4):
            items = [random.choice([" | ", " | ", "|", " · ", " » ", " > ", " • ", " / ", " ", " - "]).join(items)]
            if not language.phrases and len(items[0].split()) > 1 and not set(items[0]) & set("|·»>•/"):
                return []
        return [Line(item, CATEGORIES.index("navigation"), MADE) for item in items]

    def notice(self, language: Language) -> Line:
        """One line of junk that can be told as such anywhere."""
        random, phrases = self.random, language.phrases
        kind = random.choice(["legal", "legal", "legal", "rights", "rights", "spam", "formatting", "contact", "real"])
        if kind == "rights":
            sign = random.choice(["©", "©", "Copyright ©", "Copyright", "(c)"])
            owner = random.choice([self.title(language, 5, 25), "example.org", "News"])
            rights = random.choice(phrases.get(kind) or ["All rights reserved.", self.title(language, 20, 40) + "."])
            text = f"{sign} {random.randint(1999, 2030)} {owner}{random.choice(['. ', ' ', ' | '])}{rights}"
            kind = "legal"
        elif kind == "contact":
            names = phrases.get(kind) or ["Tel", "E-mail", self.title(language, 4, 16)]
            parts = [f"{random.choice(names)}: {mask}" for mask in random.sample(MASKS, random.randint(1, 2))]
            text = random.choice([" ", ", ", " | "]).join(parts)
        elif kind in phrases:
            text = " ".join(random.sample(phrases[kind], min(len(phrases[kind]), random.choice([1, 1, 2]))))
        elif kind == "legal":
            cookies = random.choice(["cookies", "cookies", "cookie", "Cookies"])
            rest = language.fragment(random, random.randint(5, 70))
            text = f"{self.title(language, 8, 40)} {cookies} {rest}{language.stop}"
        else:
            return replace(random.choice(self.junk), weight=MADE / 3)
        return Line(text, CATEGORIES.index(kind), 2 * MADE)

    def single(self, language: Language) -> Line:
        """A few words alone may be anything, so a menu counts only where it is one line."""
        if self.chance(0.12) and len(block := self.block(language)) == 1 and len(block[0].text) > 15:
            return block[0]
        if self.chance(0.1):
            return Line(self.random.choice(self.random.choice(self.dialogue)), CLEAN, MADE)
        if self.chance(0.15):
            words = language.fragment(self.random, self.random.randint(4, self.random.choice([25, 80])))
            return Line(self.random.choice([str, capitalised, str.title])(words), CLEAN, 2 * MADE)
        if "offensive" in language.phrases and self.chance(0.12):
            return self.offensive(language)
        text = self.random.choice(language.sentences)
        text = self.respelled([text])[0] if self.chance(0.05) else text
        return Line(self.with_details(text) if self.chance(0.05) else text, CLEAN, 3 * MADE)
