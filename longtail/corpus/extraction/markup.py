"""What tags and class names mean for the layout and the role of text, as tables for the kernels."""

from functools import cache
from typing import NamedTuple

import numpy as np

# How an element is laid out.
BLOCK, VOID, UNREAD, SPACED, PREFORMATTED, LINE_BREAK, CELL, ANCHOR, BOLD, ITALIC, IMAGE = (1 << n for n in range(11))
_LAYOUTS = {
    BLOCK: "address article aside blockquote body br caption center dd details dialog dir div dl dt fieldset figcaption "
    "figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li listing main menu nav noscript ol p pre search "
    "section summary table tbody td tfoot th thead tr ul",
    VOID: "area base basefont bgsound br col embed frame hr img input keygen link meta param source track wbr",
    UNREAD: "annotation datalist rp rt select template textarea title",
    SPACED: "button img input label select textarea",
    PREFORMATTED: "listing pre",
    LINE_BREAK: "br",
    CELL: "td th",
    ANCHOR: "a",
    BOLD: "b strong",
    ITALIC: "cite em i",
    IMAGE: "img",
}

# The roles that an element hints at: by its tag, and by parts of its class, id, role, itemprop or style.
HINTS = {
    "paragraph": ("p", ""),
    "title": ("h1", ""),
    "heading": ("h2 h3", ""),
    "subheading": ("h4 h5 h6 dt summary", ""),
    "item": ("li dd", ""),
    "cell": ("td th", ""),
    "quotation": ("blockquote pre code", "quote"),
    "article": ("article", ""),
    "main": ("main", "main primary"),
    "navigation": ("nav menu", "nav menu breadcr crumb pager pagina _toc_ toolbar skip"),
    "aside": ("aside", "side widget complementary rail secondary"),
    "header": ("header", "header masthead banner topbar logo"),
    "footer": ("footer address", "foot copyright contentinfo colophon legal disclaim imprint bottom"),
    "form": ("form fieldset label button", "_form_ search login signup subscri newsletter btn button _cta"),
    "figure": ("figure figcaption video audio object canvas", "caption credit gallery photo image slide carousel"),
    "overlay": ("dialog", "cookie consent gdpr modal popup dialog overlay privacy alert notice"),
    "hidden": ("noscript", "display_none display__none sr_only visually _hide_ screen_reader tooltip dropdown"),
    "body": ("", "article entry story post_ _post body prose markdown richtext"),
    "content": ("", "content"),
    "text": ("", "text txt descri"),
    "lead": ("", "_lead intro summary abstract standfirst subtitle"),
    "headline": ("", "title headline heading"),
    "comment": ("", "comment koment kommentar disqus respond reply review"),
    "forum": ("", "forum thread topic message answer question"),
    "related": ("", "related recommend popular similar teaser latest recent trending more excerpt card"),
    "share": ("", "share sharing social follow facebook twitter print rating"),
    "byline": ("time small", "meta byline author _date _time _tag categor _info signature _user"),
    "advert": ("", "_ad_ _ads advert sponsor promo reklam"),
    "product": ("", "product price faq accordion"),
}
TITLE, HEADING, HIDDEN = (1 << list(HINTS).index(name) for name in ("title", "heading", "hidden"))


class Tables(NamedTuple):
    tags: np.ndarray  # sorted keys of tag names
    layouts: np.ndarray
    tag_hints: np.ndarray
    steps: np.ndarray  # an Aho-Corasick automaton over attribute values: state, byte -> state
    state_hints: np.ndarray


def name_key(name: str) -> int:
    """A tag's or attribute's name as the kernels hash it."""
    key = 0
    for byte in name.encode():
        key = (key * 131 + byte) & 0xFFFFFFFFFFFF
    return key


@cache
def tables() -> Tables:
    layouts = _flags(_LAYOUTS)
    hints = _flags({1 << bit: tags for bit, (tags, _) in enumerate(HINTS.values())})
    tags = sorted(layouts | hints, key=name_key)
    return Tables(
        np.array([name_key(tag) for tag in tags], np.int64),
        np.array([layouts.get(tag, 0) for tag in tags], np.int32),
        np.array([hints.get(tag, 0) for tag in tags], np.int32),
        *_automaton(_flags({1 << bit: words for bit, (_, words) in enumerate(HINTS.values())})),
    )


def _flags(names_by_flag: dict[int, str]) -> dict[str, int]:
    flags: dict[str, int] = {}
    for flag, names in names_by_flag.items():
        for name in names.split():
            flags[name] = flags.get(name, 0) | flag
    return flags


def _automaton(words: dict[str, int]) -> tuple[np.ndarray, np.ndarray]:
    """Match all words at once, in either case. An underscore stands for anything but a letter."""
    symbols = np.array([byte & 31 if bytes([byte]).isalpha() else 0 for byte in range(256)])
    prefixes = sorted({word[:end] for word in words for end in range(len(word) + 1)}, key=lambda p: (len(p), p))
    states = {prefix: state for state, prefix in enumerate(prefixes)}
    steps, hints = np.zeros((len(states), 27), np.uint16), np.zeros(len(states), np.int32)
    children: dict[str, list[str]] = {prefix: [] for prefix in prefixes}
    for prefix in prefixes[1:]:
        children[prefix[:-1]].append(prefix)
    for prefix, state in states.items():
        fallback = next((states[prefix[start:]] for start in range(1, len(prefix)) if prefix[start:] in states), 0)
        steps[state], hints[state] = steps[fallback], hints[fallback] | words.get(prefix, 0)
        for child in children[prefix]:
            steps[state, symbols[ord(child[-1])]] = states[child]
    return np.ascontiguousarray(steps[:, symbols]), hints
