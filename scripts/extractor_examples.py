"""Training examples for the extractor: a label and a weight for each block of real, altered and made-up pages."""

import lzma
import random
import re
import string
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import trafilatura
from extractor_templates import MadeUpPage
from selectolax.lexbor import LexborHTMLParser

from longtail.corpus.extraction.charsets import to_utf8
from longtail.corpus.extraction.features import FROM_HEADLINE, HEADLINE_MERIT, LINKED, Description, describe
from longtail.corpus.extraction.lines import clean_lines
from longtail.corpus.extraction.parsing import parse

WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]|[^\W\u3040-\u30ff\u4e00-\u9fff]+")
NAMES = re.compile(r'( (?:class|id|role|itemprop)=")([^"]*)')
SEMANTIC_TAGS = re.compile(r"<(/?)(?:article|aside|footer|header|main|nav|section)\b")
SCRAMBLE = str.maketrans(string.ascii_letters, "qxzj" * 13)
SNIPPET_WEIGHT = 12


@dataclass
class Example:
    url: str
    page: Description
    labels: np.ndarray
    weights: np.ndarray  # 0 where the label is unknown


def is_held_out(url: str) -> bool:
    """True for a third of all hosts."""
    return zlib.crc32((urlsplit(url).hostname or "").removeprefix("www.").encode()) // 4 % 3 == 0


def real_examples(row: dict) -> Iterator[Example]:
    """A page with its gold labels and, if it is an article, a shortened copy."""
    html = to_utf8(row["html"], None)
    if not (page := describe(parse(html))):
        return
    texts = block_texts(page)
    if row["gold"] is not None:
        labels, weights = label_by_gold(texts, row["gold"])
    else:
        labels, weights = label_by_snippets(texts, page.groups, row["must"], row["must_not"])
        guess = flatten(trafilatura.extract(html.decode(), include_comments=False) or "")
        if all(flatten(snippet) in guess for snippet in row["must"]):  # then trafilatura labels the other blocks
            guessed_labels, guessed_weights = label_by_gold(texts, guess)
            labels, weights = np.where(weights > 0, [labels, weights], [guessed_labels, 0.7 * guessed_weights])
    # Some gold texts leave out the headline. A corpus wants it.
    headline = np.argmin(np.abs(page.features[FROM_HEADLINE]))
    opens_text = labels[headline + 1 : headline + 20].any() and labels[:headline] @ page.lengths[:headline] < 50
    if opens_text and page.features[HEADLINE_MERIT, 0] > 0.6 and weights[headline] < SNIPPET_WEIGHT:
        labels[headline], weights[headline] = 1, max(weights[headline], 1)
    yield Example(row["url"], page, labels, weights)
    known = {text: label for text, label, weight in zip(texts, labels, weights, strict=True) if weight}
    if short := shortened(html, {text for text in known if known[text] > 0.5}, random.Random(row["url"])):
        texts = block_texts(short)
        labels, is_known = np.array([(known.get(text, 0), text in known) for text in texts], float).T
        weights = 24 * is_known * (short.lengths.clip(max=900) + 12) / (labels @ short.lengths + 1200)
        yield Example(row["url"], short, labels, weights)


def shortened(html: bytes, wanted: set[str], draw: random.Random) -> Description | None:
    """An article cut to a few paragraphs. Half lose their semantic tags and telling names, as older sites have none."""
    tree, long = LexborHTMLParser(html), {text for text in wanted if len(text) > 40}
    nodes = [(node, flatten(node.text())) for node in tree.css("p, li, h2, h3, h4, td, pre")]
    paragraphs = [place for place, (node, text) in enumerate(nodes) if node.tag == "p" and text in long]
    kept = draw.randint(2, 8)
    if len(paragraphs) <= kept or len(paragraphs) < 0.6 * len(long):
        return None
    for node, text in nodes[paragraphs[kept] :]:
        if text in wanted:
            node.decompose(recursive=False)
    markup = tree.html or ""
    if draw.random() < 0.5:
        markup = NAMES.sub(lambda m: m[1] + m[2].translate(SCRAMBLE) if len(m[2]) % 3 else m[0], markup)
        markup = SEMANTIC_TAGS.sub(r"<\1div", markup)
    return describe(parse(markup.encode()))


def made_up_examples(path: Path, count: int) -> Iterator[Example]:
    sentences, scripts = defaultdict(list), defaultdict(list)
    with lzma.open(path, "rt", encoding="utf-8") as file:
        for line in file:
            label, text = line.rstrip("\n").split("\t", 1)
            sentences[label].append(text)
    for label in sentences:
        scripts[label[-4:]].append(label)
    draw = random.Random(0)
    for seed in range(count):
        # Half of the pages draw a script first, so that Thai and Chinese aren't lost among Latin languages.
        label = draw.choice(draw.choice(list(scripts.values())) if seed % 2 else list(sentences))
        made_up = MadeUpPage(sentences[label], sentences["eng_Latn"], seed)
        if page := describe(parse(made_up.html.encode())):
            lines = set(map(flatten, made_up.lines))
            labels = np.array([text in lines for text in block_texts(page)], float)
            yield Example(
                f"http://{seed}.example",
                page,
                labels,
                np.where(labels, 0.5, np.where(page.features[LINKED] < 1, 1.0, 0.3)),
            )


def flatten(text: str) -> str:
    return " ".join(clean_lines(text).split())


def block_texts(page: Description) -> list[str]:
    text, blocks = page.page.text.tobytes(), page.page.blocks
    spans = zip(blocks["start"].tolist(), blocks["end"].tolist(), strict=True)
    return [flatten(text[start:end].decode(errors="replace")) for start, end in spans]


def label_by_gold(texts: list[str], gold: str) -> tuple[np.ndarray, np.ndarray]:
    """A block's label is the share of its words that lie in a run of four which the gold text has too."""
    blocks = [WORD.findall(text.lower()) for text in texts]
    words, wanted = [word for block in blocks for word in block], WORD.findall(gold.lower())
    runs = set(zip(wanted, wanted[1:], wanted[2:], wanted[3:], strict=False))
    starts = [run in runs for run in zip(words, words[1:], words[2:], words[3:], strict=False)]
    covered = np.convolve(starts or [0], np.ones(4)) > 0
    sizes = np.array([len(block) for block in blocks])
    labels = np.bincount(np.repeat(np.arange(len(blocks)), sizes), covered[: len(words)], len(blocks)) / sizes.clip(1)
    labels = np.clip(2 * labels - 0.6, 0, 1)  # a few shared words are chance
    is_found = labels @ sizes > 0.5 * len(wanted)  # else the gold text came from scripts
    return labels, is_found * (sizes > 0) * (sizes.clip(max=150) + 2) / (len(wanted) + 200) * 100


def label_by_snippets(
    texts: list[str], groups: np.ndarray, must: list[str], must_not: list[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Snippets label their own blocks and, more weakly, the like blocks between two wanted ones."""
    labels, weights = np.zeros(len(texts)), np.zeros(len(texts))
    places = {s: [b for b, text in enumerate(texts) if flatten(s) in text] for s in must + must_not}
    wanted = [places[snippet][0] for snippet in must if len(places[snippet]) == 1]
    if wanted:
        span = np.arange(min(wanted), max(wanted) + 1)
        alike = span[np.isin(groups[span], groups[wanted])]
        labels[alike], weights[alike] = 1, min(2, 20 / len(alike))
        weights[wanted] = SNIPPET_WEIGHT
    for snippet in must_not:
        labels[places[snippet]], weights[places[snippet]] = 0, SNIPPET_WEIGHT / max(len(places[snippet]), 1)
    return labels, weights
