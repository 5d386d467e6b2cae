"""Model-written page templates around sentences in many languages, for training the extractor.

The real training pages are long, modern, and English or German. These add other scripts, short texts,
bare markup, layout tables and class names that say nothing.
"""

import html
import random
import string
from collections.abc import Sequence

# Each role's usual tags and class names.
ROLES = {
    "menu": ("nav nav ul", "menu nav navbar main-menu links top"),
    "header": ("header", "header site-header top masthead head"),
    "footer": ("footer", "footer site-footer bottom foot copyright"),
    "side": ("aside", "sidebar side widget col-right left related more-news"),
    "notice": ("div section", "cookie-banner consent notice newsletter promo subscribe ad"),
    "tools": ("div ul", "share social tags meta breadcrumbs tools"),
    "comments": ("section", "comments comment-list"),
    "text": ("article main article section", "content post entry-content article-body story text main node item"),
    "wrapper": ("div section", "wrapper container page row inner col-8 layout"),
}


class MadeUpPage:
    """`html`, and the `lines` of its main text."""

    def __init__(self, sentences: Sequence[str], english: Sequence[str], seed: int) -> None:
        self._random = draw = random.Random(seed)
        self._sentences = sentences
        self._template_sentences = english if draw.random() < 0.4 else sentences
        self._semantic, self._named = draw.choice([0, 0, 0.6, 1]), draw.choice([0, 0, 0.6, 1, 1])
        self._is_table = self._chance(0.1 if self._semantic else 0.3)
        self.lines: list[str] = []
        headline, site = self._phrase(sentences, 6, 90), self._phrase(self._template_sentences, 6, 28)
        body = self._layout(self._article(headline), html.escape(site))
        title = draw.choice([headline, f"{headline} - {site}", f"{site}: {headline}", site, site, self._label(), ""])
        self.html = f"<html><head><title>{html.escape(title)}</title></head><body>{body}</body></html>"

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def _phrase(self, sentences: Sequence[str], shortest: int, longest: int) -> str:
        sentence = self._random.choice(sentences)
        length = self._random.randint(shortest, longest) // (3 if sentence[len(sentence) // 2] > "\u3040" else 1)
        return sentence[:length].strip(" .,。") or sentence

    def _label(self) -> str:
        return self._phrase(self._template_sentences, 5, 20)

    def _blurb(self) -> str:
        if self._chance(0.5):
            return html.escape(self._phrase(self._template_sentences, 30, 110)) + "."
        return html.escape(" ".join(self._random.choices(self._template_sentences, k=self._random.choice([1, 1, 2]))))

    def _link(self, longest: int = 20) -> str:
        return f'<a href="/">{html.escape(self._phrase(self._template_sentences, longest // 4, longest))}</a>'

    def _links(self, most: int, longest: int = 20) -> str:
        links = [self._link(longest) for _ in range(self._random.randint(2, most))]
        if self._chance(0.55):
            return "<ul>" + "".join(f"<li>{link}</li>" for link in links) + "</ul>"
        return self._random.choice([" | ", " ", "<br>", " · ", " &gt; "]).join(links)

    def _box(self, role: str, inside: str) -> str:
        tags, names = ROLES[role]
        tag = self._random.choice(tags.split()) if self._chance(self._semantic) else "div"
        opaque = self._random.choice(["", "".join(self._random.choices(string.ascii_lowercase, k=2))])
        name = self._random.choice(names.split()) if self._chance(self._named) else opaque
        if not inside or (role in ("text", "side") and tag == "div" and not name and self._is_table):
            return f"{inside}<br>" * bool(inside)
        return f'<{tag} class="{name}">{inside}</{tag}>'

    def _some(self, probability: float, markup: str) -> str:
        return markup if self._chance(probability) else ""

    def _paragraph(self, markup: str) -> str:
        return f"<p>{markup}</p>" if self._chance(0.65) else markup

    def _line(self, text: str) -> str:
        """Record a line of the main text, and now and then mark up a part of it."""
        self.lines.append(text)
        if len(text) < 60 or self._chance(0.85):
            return html.escape(text)
        start = self._random.randrange(len(text) - 25)
        tag = self._random.choice(["a", "a", "b", "em"])
        before, inside, after = map(html.escape, (text[:start], text[start : start + 20], text[start + 20 :]))
        return f'{before}<{tag} href="/">{inside}</{tag}>{after}'

    def _article(self, headline: str) -> str:
        draw = self._random
        level = draw.choice(["h1", "h1", "h1", "h1", "h2", "h3", "b", "p", None, None])
        heading = f"<{level}>{self._line(headline)}</{level}>{'<br>' * (level == 'b')}" if level else ""
        form = draw.choice(["<p>{}</p>"] * 6 + ["<div>{}</div>", "{}<br>", "{}<br><br>", "<p><span>{}</span></p>"])
        is_verse, most = self._chance(0.07), draw.choice([1, 1, 2, 4])
        name = draw.choice(["ad", "ads", "advert", "promo", "sponsor", "share", "newsletter", "social"])
        pitch = self._paragraph(draw.choice([html.escape(self._label())] * 3 + [self._blurb()]))
        advert = f'<div class="{name}">{pitch}</div>'
        parts, adverts = [], draw.choice([0] * 12 + [0.1, 0.3, 1])
        for _ in range(draw.choice([1, 2, 3, 4, 6, 9, 14, 20, 35])):
            kind = draw.random()
            if is_verse:
                verses = [self._line(self._phrase(self._sentences, 18, 50)) for _ in range(4)]
                parts.append(form.format("<br>".join(verses)))
                continue
            if kind < 0.04 and parts:
                parts.append(f"<h2>{self._line(self._phrase(self._sentences, 12, 50))}</h2>")
            elif kind < 0.07 and parts:
                items = [self._line(self._phrase(self._sentences, 15, 100)) for _ in range(draw.randint(2, 5))]
                parts.append("<ul>" + "".join(f"<li>{item}</li>" for item in items) + "</ul>")
            elif kind < 0.09 and parts:
                cells = [
                    f"<td>{self._line(self._phrase(self._sentences, 6, 30))}" for _ in range(3 * draw.randint(2, 9))
                ]
                parts.append("<table>" + "".join("<tr>" * (n % 3 == 0) + c for n, c in enumerate(cells)) + "</table>")
            elif kind < 0.11 and parts:
                parts.append(self._box("notice", self._paragraph(self._label() + " " + self._link(60))))
            elif kind < 0.22:
                parts.append(form.format(self._line(self._phrase(self._sentences, 15, 70) + draw.choice([".", ""]))))
            parts.append(form.format(self._line(" ".join(draw.choices(self._sentences, k=draw.randint(1, most))))))
            parts.append(self._some(adverts, advert))
        byline = self._some(
            0.2, self._box("tools", f"{self._link()} {draw.randint(1, 28)}.3.{draw.randint(2001, 2025)}")
        )
        tools = self._some(0.3, self._box("tools", self._some(0.5, self._label() + ": ") + self._links(4)))
        text = "".join(parts)
        if self._chance(0.15):
            return heading + text
        if self._chance(0.3):
            return self._box("wrapper", heading + byline + self._box("text", text) + tools)
        return self._box("text", heading + byline + text + tools)

    def _widget(self) -> str:
        teasers = "".join(
            f"<div>{self._link(60)}<p>{self._blurb()}</p></div>" for _ in range(self._random.randint(2, 4))
        )
        inside = self._random.choice(
            [self._links(8), self._links(6, 80), self._links(6, 80), teasers, f"<p>{self._blurb()}</p>"]
        )
        return self._some(0.7, f"<h3>{html.escape(self._label())}</h3>") + inside

    def _notice(self) -> str:
        action = self._random.choice(["", self._link(), f"<button>{html.escape(self._label())}</button>"])
        inside = (
            f"<p>{self._blurb()}</p>{action}" if self._chance(0.4) else self._paragraph(f"{self._blurb()} {action}")
        )
        return self._box("notice", inside)

    def _layout(self, article: str, name: str) -> str:
        draw = self._random
        if self._chance(0.08):
            return article
        brand = draw.choice(
            ["", f"<h1>{name}</h1>", f"<div>{name}</div>", self._link(), f"<h2>{name}</h2><p>{self._label()}</p>"]
        )
        menu = self._box("menu", self._links(12))
        top = self._box("header", brand + menu) if self._chance(0.6) else self._box("header", brand) + menu
        top += self._some(0.25, self._box("tools", self._links(3)))
        side = self._some(0.65, self._box("side", "".join(self._widget() for _ in range(draw.randint(1, 3)))))
        rights = f"{self._some(0.7, '© ')}{draw.randint(2001, 2025)} {name}. {self._some(0.7, self._blurb())}"
        small_print = [
            self._paragraph(rights),
            self._some(0.5, self._links(6)),
            self._some(0.3, f"<p>{self._blurb()}</p>"),
        ]
        bottom = " ".join(draw.sample(small_print, 3))
        bottom = self._box(
            "footer", draw.choice(["{}"] * 6 + ["<small>{}</small>", "<center>{}</center>"]).format(bottom)
        )
        if self._named == 1 and self._chance(0.2):
            comments = (f'<div class="comment"><b>{self._link()}</b><p>{self._blurb()}</p></div>' for _ in range(3))
            form = f"<h3>{html.escape(self._label())}</h3><p>{self._blurb()}</p>"
            article += self._box("comments", "".join(comments) if self._chance(0.5) else form)
        if self._is_table and self._chance(0.5):
            side = self._links(9) + draw.choice([side, self._links(3, 70)])
        columns = [side, article] if self._chance(0.35) else [article, side]
        if self._is_table:
            cells = "".join(f"<td>{column}</td>" for column in columns)
            top, bottom = (
                draw.choice([top, name, f"<b>{name}</b>", f"<span>{name}</span>"]),
                draw.choice([bottom, rights]),
            )
            return f"<table><tr><td>{top}</td></tr><tr>{cells}</tr><tr><td>{bottom}</td></tr></table>"
        parts = [top, self._box("wrapper", "".join(columns)) if self._chance(0.5) else "".join(columns), bottom]
        for _ in range(draw.choice([0, 1, 1, 2])):
            parts.insert(draw.randint(0, len(parts)), self._notice())
        frame = draw.choice(["{}"] * 6 + ["<div>{}</div>"] * 3 + ["<form>{}</form>"])
        return frame.format("".join(parts))
