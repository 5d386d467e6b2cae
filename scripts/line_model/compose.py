"""Training documents in the forms that the scorer meets: whole pages, main text and single lines, in any language."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random

from longtail.settings.quality import CATEGORIES
from longtail.training.lines.examples import CLEAN, Example, Line
from scripts.line_model.languages import Language, capitalised

MADE = 0.3  # the weight of a composed line
Lines = list[Line]


@dataclass
class Composer:
    pages: Sequence[Example]
    languages: dict[str, Language]
    dialogue: list[list[str]]
    random: Random

    def documents(self) -> Iterator[Lines]:
        for page in self.pages:
            yield self.crop(page.lines, 400)
            yield self.crop(self.main_text(page.lines), 120)
            for _ in range(2):
                yield self.foreign(self.crop(page.lines, 100))
                yield self.foreign(self.crop(self.main_text(page.lines), 25))
            yield from self.around_labels(page.lines)
        for _ in range(4000):
            yield self.templated(self.language())
        for _ in range(8000):
            yield self.passage(self.language())
        for _ in range(30000):
            yield [self.single(self.language())]

    @cached_property
    def choices(self) -> list[Language]:
        """Languages with phrases of their own, and those in rare kinds of script, come up more often."""
        return (
            [
                language
                for language in self.languages.values()
                for _ in range(1 + 4 * bool(language.phrases) + 6 * (not language.spaced) + 6 * (not language.stop))
            ]
            + [self.languages["eng_Latn"]] * 60
            if "eng_Latn" in self.languages
            else list(self.languages.values())
        )

    @cached_property
    def junk(self) -> Lines:
        return [line for page in self.pages for line in page.lines if line.weight == 1 and line.label != CLEAN]

    def language(self) -> Language:
        return self.random.choice(self.choices)

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def crop(self, lines: Sequence[Line], size: int) -> Lines:
        start = min(max(0, self.random.randint(-size // 2, len(lines))), max(0, len(lines) - size))
        return list(lines[start : start + size])

    def around_labels(self, lines: Sequence[Line]) -> Iterator[Lines]:
        """The model-made labels are the best that there are, so they are shown again."""
        labelled = [at for at, line in enumerate(lines) if line.weight == 1]
        for at in labelled[::6] if len(labelled) > 6 else labelled * 2:
            near = lines[max(0, at - self.random.randint(8, 30)) : at + self.random.randint(12, 30)]
            yield [replace(line, weight=2 if line.weight == 1 else line.weight / 3) for line in near]

    def main_text(self, lines: Sequence[Line]) -> Lines:
        """What an extractor would leave: the clean lines, and now and then a neighbour."""
        kept: Lines = []
        was_kept, bullets, leak = False, self.chance(0.4), self.random.choice([0, 0.1, 0.3])
        for line in lines:
            clean = line.label == CLEAN and line.weight > 0
            was_kept = clean or self.chance(leak if was_kept else leak / 20)
            if was_kept:
                listed = bullets and clean and len(line.text) < 100 and kept and len(kept[-1].text) < 100
                kept.append(replace(line, text=f"- {line.text}") if listed else line)
        return kept

    def foreign(self, lines: Lines) -> Lines:
        """The same layout in another language. Junk that only its words give away then looks clean, and doesn't count."""
        language, result = self.language(), []
        for line in lines:
            if line.label == CLEAN and len(line.text) > 90:
                result.append(replace(line, text=language.prose(self.random, len(line.text))))
                continue
            text = language.imitate(self.random, line.text[:300])
            marked = any(cue in text.lower() for cue in ("cookie", "©", "|", "javascript"))
            prose = len(line.text) > 90 or (len(line.text) > 30 and line.text[-1] in ".!?")
            result.append(Line(text, line.label, 0 if line.label != CLEAN and prose and not marked else line.weight))
        return result

    def passage(self, language: Language) -> Lines:
        """Clean text: an article, or dialogue, verse, a list, a table or a transcript."""
        random, count = self.random, self.random.randint(2, 14)
        texts = [language.prose(random, random.choice([0, 0, 0, 300])) for _ in range(count)]
        match random.choice(["article"] * 9 + ["dialogue", "dialogue", "verse", "numbered", "list", "table", "plain"]):
            case "dialogue":
                dash, spoken = random.choice(["", "", "- ", "— "]), random.choice(self.dialogue)
                texts = [dash + random.choice(spoken) for _ in texts]
            case "verse":
                ends = ["", "", ",", ",", language.stop]
                texts = [language.fragment(random, random.randint(22, 55)) + random.choice(ends) for _ in texts * 2]
                texts = list(map(capitalised, texts)) if self.chance(0.6) else texts
            case "numbered":
                first, mark = random.randint(1, 30), random.choice([" ", " ", ". ", ") ", ""])
                texts = [f"{number}{mark}{text}" for number, text in enumerate(texts, first)]
            case "list":
                mark = random.choice(["- ", "• ", "* ", ""])
                texts[1:1] = [mark + self.title(language, 8, 45) for _ in range(random.randint(2, 7))]
                texts[0] = texts[0].rstrip(language.stop) + random.choice([":", language.stop])
            case "table":
                columns = [random.choice([0, 0, 99, 2030]) for _ in range(random.randint(1, 4))]
                cells = (
                    [str(random.randint(0, top)) if top else self.title(language, 4, 20) for top in [0, *columns]]
                    for _ in texts
                )
                texts[1:1] = map(" | ".join, cells)
            case "plain":
                texts = [language.fragment(random, random.randint(50, 250)).lower() for _ in texts]
            case _:
                for at in range(1, count):
                    if self.chance(0.1):
                        texts[at] = language.fragment(random, random.randint(10, 40)) + language.stop
                        texts[at] = random.choice(["{}", '"{}"', "“{}”", "«{}»"]).format(capitalised(texts[at]))
        lines = [Line(text, CLEAN, MADE) for text in texts]
        if self.chance(0.7):
            lines.insert(0, Line(self.title(language, 20, 100), CLEAN, 2 * MADE))
        if self.chance(0.3):
            lines.insert(random.randrange(len(lines) - 1), Line(self.title(language, 8, 50), CLEAN, MADE))
        if self.chance(0.3) and "offensive" in language.phrases:
            lines.insert(random.randrange(len(lines)), self.offensive(language))
        if self.chance(0.2) and "clean" in language.phrases:
            lines.insert(random.randrange(len(lines)), Line(random.choice(language.phrases["clean"])))
        return lines

    def title(self, language: Language, shortest: int, longest: int) -> str:
        return capitalised(language.fragment(self.random, self.random.randint(shortest, longest)))

    def offensive(self, language: Language) -> Line:
        words = self.random.choice([language.prose(self.random, 0), self.title(language, 15, 60)]).split(" ")
        words.insert(self.random.randint(0, len(words)), self.random.choice(language.phrases["offensive"]))
        return Line(" ".join(words), CATEGORIES.index("offensive"), 1)

    def templated(self, language: Language) -> Lines:
        """A passage inside a template, which is often in English or another big language."""
        site = language if self.chance(0.6) else self.language()
        top, bottom = (
            [line for _ in range(self.random.randint(least, 4)) for line in self.block(site)] for least in (0, 1)
        )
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
            kind, text = (
                "legal",
                f"{sign} {random.randint(1999, 2030)} {owner}{random.choice(['. ', ' ', ' | '])}{rights}",
            )
        elif kind == "contact":
            names = phrases.get(kind) or ["Tel", "E-mail", self.title(language, 4, 16)]
            parts = [
                f"{random.choice(names)}: {mask}"
                for mask in random.sample(["[EMAIL]", "[PHONE]"], random.randint(1, 2))
            ]
            text = random.choice([" ", ", ", " | "]).join(parts)
        elif kind in phrases:
            text = " ".join(random.sample(phrases[kind], min(len(phrases[kind]), random.choice([1, 1, 2]))))
        elif kind == "legal":
            cookies = random.choice(["cookies", "cookies", "cookie", "Cookies"])
            text = f"{self.title(language, 8, 40)} {cookies} {language.fragment(random, random.randint(5, 70))}{language.stop}"
        else:
            return replace(random.choice(self.junk), weight=MADE / 3)
        return Line(text, CATEGORIES.index(kind), 2 * MADE)

    def single(self, language: Language) -> Line:
        if self.chance(0.1):
            return self.random.choice(self.block(language) or self.junk)
        if self.chance(0.1):
            return Line(self.random.choice(self.random.choice(self.dialogue)), CLEAN, MADE)
        if self.chance(0.08):
            return Line(language.fragment(self.random, self.random.randint(30, 120)), CLEAN, MADE)
        return Line(self.random.choice(language.sentences), CLEAN, 2 * MADE)
