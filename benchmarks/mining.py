"""Mining quality under default settings. Vectors are kept in OUT, so only the first run is slow.

    python benchmarks/mining.py BITEXT OUT [NAME...]

BITEXT holds BUCC-style folders (source.tsv, target.tsv, gold.tsv), `ntrex`, `tatoeba` and `bleualign_de-fr`.
A NAME is such a folder, `bleualign`, or `ntrex:SOURCE:TARGET:SHARE` (likewise `tatoeba`) with the share of sentences
that have a partner.
"""

import ast
import random
import shutil
import sys
from pathlib import Path
from unittest.mock import patch

import pyarrow.parquet as pq

import longtail
from longtail.engines.inline import InlineEngine
from longtail.mining.bitext.writing import write_tsv
from longtail.mining.inputs import read_pairs
from longtail.mining.search import index
from longtail.storage.userfiles import read_lines

TUNED_ON = ("hsb-de", "chv-ru", "oci-es", "ntrex:swa:eng:1", "ntrex:bak:rus:0.1", "ntrex:fao:deu:0.1", "bleualign")
FRESH = ("ntrex:mlt:eng", "ntrex:hau:eng", "ntrex:amh:eng")
NAMES = (*TUNED_ON, *(f"{name}:{share}" for name in FRESH for share in (1, 0.1, 0.03)))


def mine(source, target, out, **settings):
    """Each pair's score, by its ids."""
    for folder in ("pairs", "_work/mine"):  # or it would publish the last run's scores again
        shutil.rmtree(out / folder, ignore_errors=True)
    names = longtail.mine(source, target, out, **settings).files
    rows = (row for name in names for row in pq.read_table(out / name).to_pylist())
    return {(row["source_id"], row["target_id"]): row["score"] for row in rows}


def bucc(folder, out):
    source, target, gold = (folder / f"{name}.tsv" for name in ("source", "target", "gold"))
    exact = mine(source, target, out)
    if not exact:
        return "no pairs, F1 0"
    scores, count = longtail.pairs.evaluate(out, gold), len(exact)
    report = f"precision {scores.precision:.3f} at a mean score of {sum(exact.values()) / count:.3f}"
    report += f", recall {scores.recall:.3f}, F1 {scores.f1:.3f}"
    probes = max(index.count_lists(len(read_pairs(source))) // 9, 1)  # the share of its lists at a million rows
    with patch.object(index, "PROBES", probes), patch("longtail.engines.local.LocalEngine", InlineEngine):
        report += f"; FAISS keeps {len(exact.keys() & mine(source, target, out, pair_search='faiss')) / count:.1%}"
    partners = {name for _, name in read_pairs(gold)}
    if not write_tsv(str(out / "unrelated.tsv"), (row for row in read_pairs(target) if row[0] not in partners)):
        return report
    paired = len(mine(source, out / "unrelated.tsv", out)) / len(read_pairs(source))
    return f"{report}; {paired:.2%} paired without the gold targets"


def hidden(folder, out, source, target, share):
    """Of the pairs that are not hidden, half give their source and half their target."""
    pattern = "news*.{}.txt" if folder.name == "ntrex" else f"tatoeba.{source}-{target}.{{}}"
    pairs = list(zip(*(read_lines(next(folder.glob(pattern.format(code)))) for code in (source, target)), strict=True))
    random.Random(0).shuffle(pairs)
    count = round(len(pairs) * float(share) / (2 - float(share)))
    write_tsv(str(out / "parallel.tsv"), pairs[:count])
    for side in range(2):
        write_tsv(str(out / f"{side}.txt"), ([pair[side]] for pair in pairs[count + side :: 2]))
    longtail.pairs.testset(out / "parallel.tsv", out / "0.txt", out / "1.txt", out)
    return bucc(out, out)


def bleualign(folder, out):
    """Strict F1 as Vecalign computes it: precision over all steps, and recall over those with two sides."""
    found, gold = set(), set()
    for path in sorted(folder.glob("test*.defr")):
        longtail.pairs.align(path.with_suffix(".de"), path.with_suffix(".fr"), out / "steps.tsv")
        for line in read_lines(out / "steps.tsv"):
            found.add((path, *(tuple(int(n) - 1 for n in cell.split(",") if n) for cell in line.split("\t")[:2])))
        gold |= {(path, *(tuple(ast.literal_eval(cell)) for cell in line.split(":")[:2])) for line in read_lines(path)}
    paired = {step for step in gold if all(step)}
    precision, recall = len(found & gold) / len(found), len(found & paired) / len(paired)
    return f"strict F1 {2 * precision * recall / (precision + recall):.3f}"


def main(bitext, out, *names):
    for name in names or NAMES:
        kind, *options = name.split(":")
        folder = Path(out, "-".join([kind, *options[:2]]))
        if kind == "bleualign":
            print(name, bleualign(Path(bitext, "bleualign_de-fr"), folder), flush=True)
        else:
            print(name, (hidden if options else bucc)(Path(bitext, kind), folder, *options), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
