"""Mining in languages that LaBSE lacks: 100 pairs hidden among 600 of their sentences and about 1,000 English ones.

    python scripts/make_lexicons.py OPEN --without seed tico19 --out held-out.parquet
    python benchmarks/mining_lexicons.py OPEN held-out.parquet OUT [seen | SET:LABEL...]

The shipped lexicons have learned from Seed and TICO-19, so this needs some that have not. Vectors are kept in OUT.
"""

import re
import shutil
import sys
from pathlib import Path
from unittest.mock import patch
from zlib import crc32

import numpy as np
import pyarrow.parquet as pq

import longtail
from longtail.engines.inline import InlineEngine
from longtail.storage.userfiles import read_lines

FRESH = [f"seed:{label}" for label in ("ace_Arab", "bug_Latn", "dzo_Tibt", "kas_Arab", "knc_Arab", "mni_Beng")]
FRESH += ["seed:nqo_Nkoo", "seed:taq_Latn", "seed:ltg_Latn", "tico19:tir_Ethi"]
SEEN = [f"seed:{code}_Latn" for code in ("dik", "fuv", "gug", "knc", "nus")]  # while the miner was developed
SEEN += ["seed:shn_Mymr", "seed:zgh_Tfng", "tico19:lin_Latn", "tico19:lug_Latn", "tico19:ckb_Arab"]
BANDS = (0.05, 0.2, 0.35, 0.5, 0.7, 0.9)


def lot(text):
    return crc32(text.encode())


def hide(path, label):
    """All languages of a set share one pool of English, so that it is embedded once."""
    rows = [line.split("\t") for line in read_lines(path)]
    pool = sorted({row[3] for row in rows}, key=lot)[:1200]
    pairs = sorted((tuple(row[2:]) for row in rows if row[0] == label), key=lambda pair: lot(pair[1][::-1]))
    inside = [pair for pair in pairs if pair[1] in pool][:300]
    sources, gold = inside + [pair for pair in pairs if pair[1] not in pool][: 600 - len(inside)], inside[:100]
    # TICO-19 has many sentences in two wordings, and the other one would be a right answer that counts as wrong.
    partners, own = {english for _, english in gold}, [words(english) for _, english in sources]
    others = [
        text for text in pool if not any(len(found & o) >= 0.6 * len(found | o) for found in [words(text)] for o in own)
    ]
    return [text for text, _ in sources], [text for text in pool if text in partners or text in others], gold


def words(text):
    return set(re.findall(r"\w+", text.lower()))


def mine(sides, label, out):
    for folder in ("pairs", "_work/mine"):  # or it would publish the last run's scores again
        shutil.rmtree(out / folder, ignore_errors=True)
    out.mkdir(parents=True, exist_ok=True)
    for name, side in zip("ab", sides, strict=True):
        (out / f"{name}.txt").write_text("\n".join(side), encoding="utf-8")
    given = {"source_language": label, "target_language": "eng_Latn", "min_pair_score": BANDS[0]}
    names = longtail.mine(out / "a.txt", out / "b.txt", out, **given).files
    return [row for name in names for row in pq.read_table(out / name).to_pylist()]


def main(folder, lexicons, out, *names):
    every, f1s = [], []
    for name in SEEN if names == ("seen",) else names or FRESH:
        corpus, label = name.split(":")
        *sides, gold = hide(Path(folder, f"{corpus}.tsv.xz"), label)
        with patch("longtail.mining.lexicons.shipped.SHIPPED", lexicons):
            rows = mine(sides, label, Path(out))
        gold = {(source.strip(), target.strip()) for source, target in gold}
        every += (found := [(row["score"], (row["source"], row["target"]) in gold) for row in rows])
        kept = [is_right for score, is_right in found if score >= 0.5]
        f1s.append(2 * sum(kept) / (len(kept) + len(gold)))
        print(f"{name}: {sum(kept)} of {len(kept)} pairs are right, F1 {f1s[-1]:.3f}", flush=True)
    print(f"mean F1 {np.mean(f1s):.3f}")
    scores, is_right = np.array(every).T
    for number, least in enumerate(BANDS, 1):
        if (band := np.digitize(scores, BANDS) == number).any():
            mean, precision = scores[band].mean(), is_right[band].mean()
            print(f"from {least}: {band.sum()} pairs, mean score {mean:.2f}, precision {precision:.2f}")


if __name__ == "__main__":
    with patch("longtail.engines.local.LocalEngine", InlineEngine):  # workers would read the shipped lexicons
        main(*sys.argv[1:])
