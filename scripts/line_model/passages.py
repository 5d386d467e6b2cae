"""Text in each form that people write: articles, dialogue, verse, wrapped prose, lists and tables."""

import re
import textwrap
from dataclasses import dataclass
from random import Random

from scripts.line_model.languages import Language, capitalised

_CLAUSE_END = re.compile(r"(?<=[,;:،؛፣፤])\s+|(?<=[，、；：。])")


@dataclass
class Writer:
    language: Language
    dialogue: list[list[str]]
    random: Random

    def passage(self) -> list[str]:
        forms = {self.article: 7, self.guide: 5, self.spoken: 2, self.plain: 3.5, self.numbered: 1, self.statute: 1}
        forms |= {self.verse: 5, self.wrapped: 3 if self.language.spaced else 10, self.clauses: 1, self.story: 1.5}
        return self.random.choices(list(forms), list(forms.values()))[0]()

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def some(self, fewest: int, most: int) -> range:
        return range(self.random.randint(fewest, most))

    def words(self, shortest: int, longest: int) -> str:
        return self.language.fragment(self.random, self.random.randint(shortest, longest))

    def title(self, shortest: int, longest: int) -> str:
        return capitalised(self.words(shortest, longest))

    def paragraph(self) -> str:
        return self.language.prose(self.random, self.random.choice([0, 0, 0, 300]))

    def article(self) -> list[str]:
        lines = [self.paragraph()]
        for _ in self.some(1, 13):
            quotes = self.random.choice(["{}", "{}", "{}", '"{}"', "“{}”", "«{}»"])
            lines.append(
                quotes.format(self.title(10, 80) + self.language.stop) if self.chance(0.25) else self.paragraph()
            )
        return lines

    def guide(self) -> list[str]:
        """Paragraphs with short lines between them."""
        lines = [self.paragraph() for _ in self.some(1, 3)]
        for _ in self.some(1, 3):
            if self.chance(0.2):
                lines[-1] = lines[-1].rstrip(self.language.stop) + ":"
            elif self.chance(0.6):
                lines.append(self.title(4, self.random.choice([12, 25, 50])))
            lines += self.random.choice([self.items, self.items, self.table, self.broken, self.stanza, list, list])()
            lines += [self.paragraph() for _ in self.some(1, 3)]
        return lines

    def items(self) -> list[str]:
        mark, longest = self.random.choice(["- ", "• ", "* ", "{}. ", "", "", "", ""]), self.random.choice([8, 20, 45])
        write, amounts = self.random.choice([self.title, self.title, self.words]), self.random.choice([0, 0, 0.6])
        return [
            mark.format(at + 1)
            + (self.random.choice(["1 ", "2 ", "200 g ", "1/2 l ", "50 ml "]) if self.chance(amounts) else "")
            + write(3, longest)
            for at in self.some(2, 8)
        ]

    def table(self) -> list[str]:
        columns = [0, *(self.random.choice([0, 0, 99, 2030]) for _ in self.some(1, 4))]
        rows = [
            [str(self.random.randint(0, top)) if top else self.title(4, 16) for top in columns] for _ in self.some(1, 9)
        ]
        return [*map(" | ".join, [[self.title(4, 12) for _ in columns], *rows])]

    def broken(self) -> list[str]:
        """A sentence with a line break in it."""
        text = self.language.prose(self.random, 0)
        first = textwrap.wrap(text, self.random.randint(5, max(6, len(text) * 2 // 3)))[0]
        return [first, text[len(first) :].strip()]

    def wrapped(self) -> list[str]:
        language, width = self.language, self.random.choice([14, 18, 22, 26, 30, 35, 40, 50, 60, 72, 100])
        width = round(width * self.random.choice([1, 1.5])) if language.density < 1 else width
        width += self.random.randint(0, width // 5)
        paragraphs = [language.prose(self.random, self.random.randint(2, 14) * width) for _ in self.some(1, 3)]
        if self.chance(0.25 if language.spaced else 0.5):
            paragraphs = [language.prose(self.random, self.random.randint(15, 70) * width)]
        if not language.spaced and self.chance(0.6):
            paragraphs = [*map(self.with_latin_names, paragraphs)]
        return [line for text in paragraphs for line in textwrap.wrap(text, round(width * language.density))]

    def with_latin_names(self, text: str) -> str:
        """In a script without spaces, they bring the few places where a line breaks early."""
        parts, longest = [], round(self.random.choice([40, 70, 150, 400]) * self.language.density)
        while text:
            size, name = self.random.randint(2, longest), self.random.choice(self.random.choice(self.dialogue)).title()
            words = re.findall("[A-Z][a-z]{2,}", name)[: self.random.randint(1, 2)]
            frame = self.random.choice([" {} ", " {} ", "{}", "({}) ", "“{}” "])
            name = self.random.choice([" ".join(words), " ".join(words), name[:3].upper(), ""])
            parts.append(text[:size] + frame.format(name or self.random.choice([size, ""])))
            text = text[size:]
        return "".join(parts).replace("。", "。 ")

    def clauses(self) -> list[str]:
        lines = [part for _ in self.some(1, 4) for part in _CLAUSE_END.split(self.paragraph()) if part]
        return [*map(capitalised, lines)] if self.chance(0.3) else lines

    def verse(self) -> list[str]:
        lines = self.stanza(self.random.choice([6, 12, 20, 32]))
        if self.chance(0.25):  # a chorus
            lines = lines[:4] + lines[-2:] + lines[4:]
        return lines

    def stanza(self, most: int = 6) -> list[str]:
        """Lines of about one length, or of two in turn, with few names and no numbers."""
        random, language = self.random, self.language
        metre = random.choice([14, 14, 17, 17, 20, 20, 23, 26, 30, 35, 42, 50])
        metres = [metre, round(metre * random.choice([1, 1, 1, 0.7]))]
        slack = 0 if language.density < 1 and self.chance(0.7) else random.choice([1, 2, 4, metre // 2])
        ends = random.choice([[""], [""], [""], ["", "", "", language.comma], ["", "", language.comma, language.stop]])
        ends = [language.comma, language.comma, language.stop, ";", "!", "?", ""] if self.chance(0.2) else ends
        lines = []
        for at in self.some(max(3, most // 2), most):
            size = metres[at % 2]
            words = self.words(size - slack, size + slack) if self.chance(0.95) else self.words(6, 14)
            words = words if self.chance(0.15) else re.sub(r"\d+ ?", "", words.lower()).strip() or words
            if len(ends) > 1 and self.chance(0.15):
                words = words.replace(" ", language.comma + " ", 1)
            lines.append(words + random.choice(ends))
        return [*map(capitalised, lines)] if self.chance(0.75) else lines

    def story(self) -> list[str]:
        """Very short sentences, as under a child's pictures."""
        stop, longest = self.language.stop, self.random.choice([15, 25, 45])
        ends = self.random.choice([[stop], [stop, stop, stop, "!", "?", "..."], [stop, ""]])
        opening = self.title(3, 12) + " " * self.language.spaced if self.chance(0.4) else ""
        return [capitalised(opening + self.words(6, longest)) + self.random.choice(ends) for _ in self.some(3, 15)]

    def spoken(self) -> list[str]:
        said = self.random.choice(self.dialogue)
        lines = self.random.choices(said, k=self.random.randint(2, 14)) if self.chance(0.6) else self.story()
        if self.chance(0.2):  # as in a song or in subtitles
            return [line.rstrip(".!?。") for line in lines]
        if self.chance(0.25):
            turns = [self.title(3, 8) + ": " for _ in range(2)]
        else:
            turns = [self.random.choice(["", "", "- ", "— "])] * 2
        return [turns[at % 2] + line for at, line in enumerate(lines)]

    def plain(self) -> list[str]:
        return [self.words(45, 260).lower() for _ in self.some(1, self.random.choice([4, 14]))]

    def numbered(self) -> list[str]:
        first, mark = self.random.randint(1, 30), self.random.choice([" ", " ", ". ", ") ", ""])
        return [f"{first + at}{mark}{self.paragraph()}" for at in self.some(2, 14)]

    def statute(self) -> list[str]:
        """Numbered headings, some with nothing under them."""
        name, first, filled = self.title(5, 12), self.random.randint(1, 30), self.random.choice([1, 1, 0.5, 0.1])
        name, lines = name.upper() if self.chance(0.4) else name, []
        for at in self.some(3, 10):
            lines += [f"{name} {first + at}", *[self.paragraph()] * self.chance(filled)]
        return lines

    def links(self) -> list[str]:
        """Not clean: a portal's menu or its list of other articles. Their lines are as even as those of verse."""
        random, language = self.random, self.language
        if self.chance(0.4):
            size = random.choice([5, 5, 6, 11, 12])
            slack = random.choice([0, 0, 3, 6] if language.density < 1 else [4, 8])
            joint, parts = random.choice(["/", "・", " | ", "|", " / "]), random.choice([1, 1, 1, 1, 2, 4])
            return [joint.join(self.title(size, size + slack) for _ in range(parts)) for _ in self.some(5, 20)]
        size, slack = random.randint(35, 75), random.choice([3, 10, 25])
        mark = random.choice(["", "", "", "", "", "· ", "» ", "◎ ", "{}", "{}. ", "[{1}] ", "{1} | "])
        after = random.choice([""] * 5 + ["{0:02}.03.2021", "12:{0:02}", "({0})", "{1}"])
        lines = []
        for at in self.some(5, 20):
            first, length = random.randint(8, size - 20), size + random.randint(-slack, slack)
            joints = [" ", " ", " ", ": ", " - ", f" {at + 2} "] if language.spaced else ["", " ", " ", "：", f"{at}"]
            joint, left = random.choice(joints), max(6, length - first)
            rest = random.choice(["{}"] * 6 + ["“{}”"]).format(self.words(left, left))
            end = random.choice([""] * 12 + ["?", "!", "...", f" ({self.words(3, 6)})"])
            lines += [text.format(at + 1, self.title(5, 10)) for text in (mark, after)]
            lines[-2] += self.title(first, first) + joint + rest + end
        return [line for line in lines if line]
