"""Packs two of Debian's manuals as a crawl: real HTML in some 30 languages, much of it half translated.

apt-get download debian-handbook installation-guide-amd64
for package in *.deb; do dpkg-deb -x "$package" packages; done
python benchmarks/manuals.py packages crawl
"""

import argparse
import gzip
from collections.abc import Iterator
from pathlib import Path

from longtail.corpus.sample import response_record

PAGES_A_FILE = 600
# A manual's folder, which holds a folder for each language, and where its pages are published.
MANUALS = {
    "debian-handbook/html": "https://debian-handbook.info/browse/{locale}/stable/{name}.html",
    "installation-guide-amd64": "https://www.debian.org/releases/bookworm/amd64/{name}.{locale}.html",
}


def pages(packages: Path, languages: list[str], limit: int | None) -> Iterator[tuple[str, Path]]:
    """The URL and file of each page. A limit takes the same pages in every language."""
    for manual, url in MANUALS.items():
        for folder in sorted(packages.glob(f"usr/share/doc/{manual}/*/")):
            locale = folder.name.replace("_", "-")
            if not languages or locale in languages or locale.partition("-")[0] in languages:
                for file in sorted(folder.glob("*.html"))[:limit]:
                    yield url.format(locale=locale, name=file.stem), file


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("packages", type=Path, help="folder of unpacked packages")
    parser.add_argument("out", type=Path, help="folder for the WARC files")
    parser.add_argument("--languages", default="", help="the manuals' own codes, such as en,de,zh-CN (default: all)")
    parser.add_argument("--limit", type=int, help="most pages of each manual in each language")
    options = parser.parse_args()
    found = list(pages(options.packages, options.languages.replace(",", " ").split(), options.limit))
    if not found:
        parser.error(f"{options.packages} holds no manual in these languages")
    options.out.mkdir(parents=True, exist_ok=True)
    files = -(-len(found) // PAGES_A_FILE)
    for number in range(files):  # dealt in turn: a crawl's files mix hosts and languages
        records = (response_record(url, file.read_bytes()) for url, file in found[number::files])
        members = b"".join(gzip.compress(record, compresslevel=6, mtime=0) for record in records)
        (options.out / f"manuals-{number:02}.warc.gz").write_bytes(members)
    print(f"{len(found)} pages in {files} files")


if __name__ == "__main__":
    main()
