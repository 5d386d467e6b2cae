"""What tags and class names mean for the layout and the role of text, as tables for the kernels."""

from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np

# How an element is laid out, and how it is parsed.
BLOCK, UNREAD, SPACED, PREFORMATTED, LINE_BREAK, CELL, ANCHOR, BOLD, ITALIC, IMAGE = (1 << n for n in range(10))
VOID, RAW, DROPPED, DECLARING, SWALLOWING, FLAT, ITEM, LIST, VERSE = (1 << n for n in range(10, 19))
FRESH_START, OWN_RULES, LASTING, SVG, H1_TO_H6 = (1 << n for n in range(19, 24))
_LAYOUTS = {
    BLOCK: "address article aside blockquote body br caption center dd details dialog dir div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li listing main menu nav noscript ol "
    "p pre search section summary table tbody td tfoot th thead tr ul",
    UNREAD: "annotation annotation-xml datalist rp rt select svg template title",
    SPACED: "button img input label select",
    PREFORMATTED: "listing pre",
    LINE_BREAK: "br",
    CELL: "td th",
    ANCHOR: "a",
    BOLD: "b strong",
    ITALIC: "cite em i",
    IMAGE: "img",
    VOID: "area base basefont bgsound br col embed frame hr image img input keygen link meta param source track wbr",
    RAW: "iframe noembed script style textarea",  # their content is not markup, and not text to keep
    DROPPED: "circle ellipse frameset g noframes path plaintext polygon polyline rect use xmp",  # the tags alone
    DECLARING: "base link meta",
    SWALLOWING: "audio noscript object select template title video",  # XHTML's <title/> would hold the whole page
    FLAT: "a body button caption colgroup form h1 h2 h3 h4 h5 h6 head html nobr optgroup option rp rt tbody",
    ITEM: "dd dt li p td th tr",  # each ends the last one of its list
    LIST: "dl ol table ul",
    # Their content is parsed the same wherever they stand, unless a lasting element is open.
    FRESH_START: "article aside blockquote dd div dl dt figure footer h1 h2 h3 h4 h5 h6 header li main nav ol p "
    "section td th ul",
    # The parser may move, ignore or add tags for their sake.
    OWN_RULES: "applet body caption col colgroup form frame head html image keygen listing marquee math nobr object "
    "optgroup option pre rb rp rt rtc select table tbody td template tfoot th thead title tr",
    # They may affect all that follows, up to their own end tag.
    LASTING: "a b big button code em font i listing math nobr pre s select small strike strong svg template title tt u",
    SVG: "svg",
    H1_TO_H6: "h1 h2 h3 h4 h5 h6",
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
    "footer": ("footer address", "footer foot_ copyright contentinfo colophon legal disclaim imprint bottom"),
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
    "share": ("", "share sharing social follow facebook twitter _print rating"),
    "byline": ("time small", "meta byline author _date _time _tag categor _info_ signature _user"),
    "advert": ("", "_ad_ _ads advert sponsor promo reklam"),
    "product": ("", "product price faq accordion"),
}


def _hints(names: str) -> int:
    return sum(1 << list(HINTS).index(name) for name in names.split())


TITLE, HEADING, HIDDEN, ARTICLE = map(_hints, ("title", "heading", "hidden", "article"))
LISTED = _hints("item cell")
MAIN_TEXT = _hints("article main body")
BOILERPLATE = _hints("navigation aside footer form figure overlay hidden comment related share advert")
# In the midst of a text, a box that is merely an aside is part of it, and these are not.
INTRUDING = _hints("navigation footer form figure overlay hidden comment related share advert byline")
# Marks that the model doesn't see. An extra is hidden or about the author. A fold is hidden until a reader opens it.
# Muted text is hidden from screen readers. Unseen text is for them alone, or is a control such as a wiki's edit link.
EXTRA, FOLD, HAS_HREF, MUTED, ICON, DROP_CAP, RAISED, OWN_LINE, KEEPS_LINES = (1 << n for n in range(29, 38))
UNSEEN, FORMULA, NO_SCRIPT, LOWERED, TEX = (1 << n for n in range(38, 43))
_MARKS_BY_NAME = {
    EXTRA: "author_bio author__bio authorbio author_box authorbox author_desc about_author about_the_author",
    FOLD: "_tab_ _tabs tabpan tabcontent panel accordion collaps toggle expand faq answer more spoiler transcript "
    "mathml",
    UNSEEN: "_sr_only _sronly visually_hid visuallyhid screen_reader screenreader show_for_sr element_invisible "
    "offscreen assistive_text hidden_visually tooltiptext tooltip_text tooltip__text tooltip_content tooltip__content "
    "footnote_tooltip editsection _edit_link _editlink headerlink cite_backlink inline_template mathjax_preview",
    ICON: "_icon_ _icons_ _ico_ glyph material_symbol google_symbol",
    DROP_CAP: "dropcap drop_cap _initial_ _initiale_ first_letter firstletter firstchar lettrine capitular",
    OWN_LINE: "_d_block_",
    KEEPS_LINES: "whitespace_pre _pre_line _pre_wrap",
    RAISED: "superscript",
}
_MARKS_BY_STYLE = {
    EXTRA: "display:none visibility:hidden",
    DROP_CAP: "float:left",
    OWN_LINE: "display:block display:flex display:grid display:list",
    KEEPS_LINES: "space:pre space:break",
    RAISED: "align:super",
    TEX: "math_tex math_asciimath",  # a script's type
}
_MARKS_BY_TAG = {
    FORMULA: "math",
    NO_SCRIPT: "noscript",
    RAISED: "sup",
    LOWERED: "sub",
    ICON: "mat-icon md-icon",
}
HIDING_CLASSES = ("hidden", "hide", "dnone", "ishidden")  # alone: beside others, they often hold for one screen size

# An element's attributes pass through the parser as one, its digest: from the lowest bit, its hints and marks, the
# further columns and rows that it spans, and a hash of its classes. Each letter holds six bits.
COLUMNS_AT, ROWS_AT, CLASSES_AT, MOST_SPANNED = 39, 43, 47, 15
DIGEST_LETTERS, DIGEST_ZERO = 11, ord("?")
TAG_SLOTS = 1526  # the smallest table in which no two of our tags' keys meet


class Tables(NamedTuple):
    tags: np.ndarray  # a tag's key, at that key modulo `TAG_SLOTS`
    layouts: np.ndarray
    tag_hints: np.ndarray
    steps: np.ndarray  # an Aho-Corasick automaton over attribute values: state, a letter's low five bits -> state
    state_hints: np.ndarray  # two rows: what a state means in a name, and in a style


def name_key(name: str) -> int:
    """A tag's or attribute's name as the kernels hash it."""
    key = 0
    for byte in name.encode():
        key = (key * 131 + (byte | 32)) & 0xFFFFFFFFFFFF
    return key


@cache
def tables() -> Tables:
    layouts = _flags(_LAYOUTS)
    hints = _flags({1 << bit: tags for bit, (tags, _) in enumerate(HINTS.values())}, _MARKS_BY_TAG)
    keys = {tag: name_key(tag) for tag in layouts | hints}
    slots = {key % TAG_SLOTS: tag for tag, key in keys.items()}
    assert len(slots) == len(keys), "a new tag needs another TAG_SLOTS"
    tags = [slots.get(slot, "") for slot in range(TAG_SLOTS)]
    names = _flags({1 << bit: words for bit, (_, words) in enumerate(HINTS.values())}, _MARKS_BY_NAME)
    styles = {word.replace(":", gap): mark for word, mark in _flags(_MARKS_BY_STYLE).items() for gap in ("_", "__")}
    return Tables(
        np.array([keys.get(tag, -1) for tag in tags], np.int64),
        np.array([layouts.get(tag, 0) for tag in tags], np.int32),
        np.array([hints.get(tag, 0) for tag in tags], np.int64),
        *_automaton(names, styles),
    )


def _flags(*names_by_flag: dict[int, str]) -> dict[str, int]:
    flags: dict[str, int] = {}
    for flag, names in chain.from_iterable(table.items() for table in names_by_flag):
        for name in names.split():
            flags[name] = flags.get(name, 0) | flag
    return flags


def _automaton(names: dict[str, int], styles: dict[str, int]) -> tuple[np.ndarray, np.ndarray]:
    """Match all words at once, in either case. An underscore stands for anything but a letter."""
    starts = {word[:end] for word in names | styles for end in range(len(word) + 1)}
    prefixes = sorted(starts, key=lambda prefix: (len(prefix), prefix))
    states = {prefix: state for state, prefix in enumerate(prefixes)}
    steps, hints = np.zeros((len(states), 32), np.uint16), np.zeros((2, len(states)), np.int64)
    children: dict[str, list[str]] = {prefix: [] for prefix in prefixes}
    for prefix in prefixes[1:]:
        children[prefix[:-1]].append(prefix)
    for prefix, state in states.items():
        fallback = next((states[prefix[start:]] for start in range(1, len(prefix)) if prefix[start:] in states), 0)
        steps[state] = steps[fallback]
        for row, words in enumerate((names, styles)):
            hints[row, state] = hints[row, fallback] | words.get(prefix, 0)
        for child in children[prefix]:
            steps[state, [0, 27, 28, 29, 30, 31] if child[-1] == "_" else ord(child[-1]) & 31] = states[child]
    return steps, hints
