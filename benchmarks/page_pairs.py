"""Page pairs found by content alone, on news whose addresses tell nothing.

python benchmarks/page_pairs.py news_pairs.parquet OUT SITE LABEL [PAIRS UNPAIRED]       such as: Hiru sin_Sinh
"""

import shutil
import sys
from zlib import crc32

import pyarrow as pa
import pyarrow.parquet as pq

import longtail
from longtail.corpus.schemas import DOCUMENTS
from longtail.storage import files


def main(path, out, site, label, pairs=10**6, unpaired=10**6):
    pages = [page for page in pq.read_table(path).to_pylist() if page["site"] == site]
    pages.sort(key=lambda page: crc32(page["url"].encode()))
    paired = [page for page in pages if page["language"] == label[:3] and page["pair_url"]][: int(pairs)]
    gold, folders = {(page["url"], page["pair_url"]) for page in paired}, []
    for name, urls in zip((label, "eng_Latn"), map(set, zip(*gold, strict=True)), strict=True):
        lone = [page for page in pages if page["language"] == name[:3] and not page["pair_url"]][: int(unpaired)]
        rows = [page | {"id": page["url"], "language": name} for page in pages if page["url"] in urls or page in lone]
        folders.append(f"{out}/documents/{name}")
        files.write_table(f"{folders[-1]}/0.parquet", pa.Table.from_pylist(rows, DOCUMENTS))
    for folder in ("pairs", "_work/mine"):  # or it would publish the last run's scores again
        shutil.rmtree(f"{out}/{folder}", ignore_errors=True)
    longtail.mine(*folders, out)
    for kind in ("page_pairs", "pairs"):
        rows = pq.read_table(f"{out}/{kind}/{label}-eng_Latn").to_pylist()
        found = {(row["source_url"], row["target_url"]) for row in rows}
        right = len(found & gold)
        print(f"by {kind}: {right} of {len(found)} are right, F1 {2 * right / (len(found) + len(gold)):.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
