"""Gather the shipped language model's training text, a file for each source. Needs fonttools.

    apt-get download mediawiki 'firefox-esr-l10n-*' 'libreoffice-l10n-*'     # in the folder DEBS
    python scripts/gather_language_text.py DATA DEBS OUT
    longtail language train OUT/train/*.tsv --out longtail/filters/language/own/shipped

Half of each web set and of Tatoeba goes to OUT/held_out, as does all Lower Sorbian Wikipedia text.
"""

import base64
import json
import lzma
import random
import re
import string
import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from debian_translations import translations

from longtail.filters.language.codes import NO_LANGUAGE, canonical
from longtail.filters.language.own.words import script_names, split_words

Pairs = Iterable[tuple[str, str]]

MOST_CHARACTERS = {"interface": 320_000, "web_inspection": 300_000, "wcxb": 900_000}
FEWEST_CHARACTERS = 4000  # of interface text, for a label that no other source has
LEFT_OUT = {
    "udhr": {"azb_Latn", "ckb_Latn", "que_Latn", "cnr_Latn"},  # next to the same text as another label's
    "treebanks": {"hsb_Latn"},  # Wikipedia text in only one Sorbian language draws the other's articles to it
}
RELABELLED = {("sib200", "tzm_Tfng"): "zgh_Tfng", ("sib200", "yue_Hani"): "cmn_Hani"}


def read_tsv(path: Path) -> Iterator[tuple[str, str]]:
    with lzma.open(path, "rt", encoding="utf-8") as file:
        for line in file:
            label, _, text = line.rstrip("\n").partition("\t")
            yield label, text


def tatoeba(folder: Path) -> Pairs:
    for path in sorted(folder.glob("tatoeba.*")):
        yield from ((path.suffix[1:], line) for line in path.read_text("utf-8").splitlines())


def web_inspection(path: Path, held_out: bool) -> Pairs:
    with lzma.open(path) as file:
        for page in map(json.loads, file):
            if page["lang_correct"] and not page["porn"] and is_held_out(page["id"]) == held_out:
                yield from ((page["lang"], line) for line in page["text"].splitlines() if len(line) > 40)


def wcxb(path: Path) -> Pairs:
    for page in pq.read_table(path, columns=["url", "gold"]).to_pylist():
        if not is_held_out(page["url"] or ""):
            yield from (("eng", line) for line in (page["gold"] or "").splitlines()[:60])


def gibberish() -> Pairs:
    rng = random.Random(0)
    rows = ["qwertyuiop", "asdfghjkl", "zxcvbnm", "abcdef", string.ascii_lowercase, string.ascii_lowercase]
    for _ in range(600):
        keys = rng.choice(rows)
        yield NO_LANGUAGE, " ".join("".join(rng.choices(keys, k=rng.randint(4, 14))) for _ in range(8))
        yield NO_LANGUAGE, re.sub(r"[^a-z]+", " ", base64.b32encode(rng.randbytes(30)).decode().lower())


def in_zawgyi(burmese: str) -> str:
    """A rough respelling in Zawgyi. Much of the Burmese web uses that encoding, which borrows Mon's code points."""
    reordered = re.sub("([က-အ])(ျ?)(ြ?)([ွှ]*)(ေ?)", r"\5\3\1\2\4", burmese)
    return re.sub("္.", "ၲ", reordered).replace("နို", "ႏို").translate(str.maketrans("်ျြွှ", "္်ျြွ"))


def is_held_out(text: str) -> bool:
    return zlib.crc32(text.encode()) % 2 == 1


def by_label(pairs: Pairs, source: str) -> dict[str, list[str]]:
    """Distinct lines in their label's script, in a fixed random order, up to the source's limit."""
    found: dict[str, set[str]] = defaultdict(set)
    for name, text in pairs:
        if name not in LEFT_OUT.get(source, ()):
            found[name].add(" ".join(text.split()))
    labelled: dict[str, set[str]] = defaultdict(set)
    for name, texts in found.items():
        lines = sorted(texts)
        scripts = [script_names()[script] for script in split_words(pa.array(lines)).line_scripts]
        main = Counter(scripts).most_common(1)[0][0]
        code = canonical(name).partition("_")[0]
        label = NO_LANGUAGE if code == "zxx" else f"{code}_{'Jpan' if code == 'jpn' else main}"
        if main:
            labelled[RELABELLED.get((source, label), label)] |= {
                t for t, s in zip(lines, scripts, strict=True) if s == main
            }
    limited = {}
    for label, texts in sorted(labelled.items()):
        room = MOST_CHARACTERS.get(source, sys.maxsize)
        shuffled = sorted(sorted(texts), key=lambda line: zlib.crc32(line.encode()) >> 1)
        limited[label] = [line for line in shuffled if (room := room - len(line)) >= 0]
    return limited


def write(path: Path, texts: dict[str, list[str]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{label}\t{line}\n" for label, lines in texts.items() for line in lines), "utf-8")


def main(data: Path, debs: Path, out: Path) -> None:
    whole = ("sib200", "udhr", "kurdishlid", "persoarabiclid", "treebanks")
    train: dict[str, Pairs] = {name: read_tsv(data / f"lid/{name}.tsv.xz") for name in whole}
    train |= {"wcxb": wcxb(data / "pages/wcxb.parquet"), "gibberish": gibberish()}
    burmese = (text for label, text in read_tsv(data / "lid/sib200.tsv.xz") if label == "mya_Mymr")
    train["zawgyi"] = (("mya_Mymr", in_zawgyi(text)) for text in burmese)
    halved = {name: read_tsv(data / f"lid/{name}.tsv.xz") for name in ("paracrawl_web", "wikipedia")}
    for name, pairs in (halved | {"tatoeba": tatoeba(data / "bitext/tatoeba")}).items():
        halves = defaultdict(list)
        for label, text in pairs:
            halves[is_held_out(text) or label == "dsb_Latn"].append((label, text))
        train[name] = halves[False]
        write(out / f"held_out/{name}.tsv", by_label(halves[True], name))
    inspected = data / "tasks/web_inspection.jsonl.xz"
    train["web_inspection"] = web_inspection(inspected, held_out=False)
    write(out / "held_out/web_inspection.tsv", by_label(web_inspection(inspected, held_out=True), "web_inspection"))

    known = {}
    for name, source in train.items():
        texts = by_label(source, name)
        known[name] = set(texts)
        write(out / f"train/{name}.tsv", texts)
    texts = by_label(translations(debs), "interface")
    enough = {label for label, lines in texts.items() if sum(map(len, lines)) >= FEWEST_CHARACTERS}
    for label in texts.keys() & known["sib200"]:  # these have prose, which interface text should not drown
        texts[label] = texts[label][: max(len(texts[label]) // 2, 2500)]
    wanted = enough.union(*known.values())
    write(out / "train/interface.tsv", {label: lines for label, lines in texts.items() if label in wanted})


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
