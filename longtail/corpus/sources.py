"""From what a user names (files, folders, globs, URLs, listings, crawl ids) to input files."""

import glob
import gzip
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

import xxhash

from longtail.corpus.readers import format_by_name
from longtail.errors import UsageError
from longtail.settings.base import Location
from longtail.settings.sources import SourceSettings
from longtail.storage import files

Sources = Location | Sequence[Location]

CRAWL_ID = re.compile(r"CC-MAIN-\d{4}(-\d{2}|-\d{4})?", re.IGNORECASE)
CRAWL_RELATIVE = re.compile(r"(?:^|/)(crawl-data/.+)")
COMPRESSED_JSON = (".json.gz", ".json.zst")  # JSONL, as C4 and Dolma name it
SIDECARS = (".cdx", ".cdxj", ".cdx.gz", ".cdxj.gz", ".idx", ".crc", ".md5", ".sha1", ".sha256", ".wat", ".wat.gz")
SAMPLE_BYTES = 1 << 16


@dataclass(frozen=True)
class Input:
    path: str
    source: str  # its name in the dataset
    size: int | None = None
    sample: str | None = None  # a hash of both ends of a file on disk


def find_inputs(sources: Sources, settings: SourceSettings, out: str) -> list[Input]:
    """Each input once, sorted. Nothing under `out` is an input."""
    names = [sources] if isinstance(sources, str | os.PathLike) else sources
    found: dict[str, Input] = {}
    for name in (os.fspath(name) for name in names):
        inputs = [entry for entry in _expand(name, settings) if not entry.path.startswith(f"{out}/")]
        if not inputs:
            raise UsageError(f"Found no WARC, WET, ARC, JSONL or Parquet file at {public_name(name)}: check the path.")
        found |= {entry.path: entry for entry in inputs}
    if not found:
        raise UsageError("There is nothing to read: name at least one source.")
    chosen = sorted(found.values(), key=lambda entry: (entry.source, entry.path))[: settings.limit]
    return [entry if files.is_url(entry.path) else _sampled(entry) for entry in chosen]


def public_name(path: str) -> str:
    """Common Crawl's name for its own files, and for others the path without credentials."""
    if files.is_web(path):
        parts = urlsplit(path)
        path = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
    return match[1] if (match := CRAWL_RELATIVE.search(path)) else re.sub(r"://[^/]*@", "://", path)


def _expand(name: str, settings: SourceSettings) -> Iterator[Input]:
    if CRAWL_ID.fullmatch(name) and not os.path.exists(name):
        name = f"{files.locate(settings.mirror)}/crawl-data/{name.upper()}/warc.paths.gz"
    path = files.locate(name)
    if path.endswith(".paths.gz"):
        yield from _listed(path, settings)
    elif files.is_web(path):
        yield Input(path, public_name(path))
    elif (store := files.filesystem(path)).isfile(path):
        yield Input(path, public_name(path), store.size(path))
    elif glob.has_magic(path) and not store.isdir(path):
        for match, entry in store.glob(path, detail=True).items():
            match = store.unstrip_protocol(match) if files.is_url(path) else match
            yield from _in_folder(match) if entry["type"] == "directory" else _if_input(match, entry["size"])
    else:
        yield from _in_folder(path)


def _in_folder(folder: str) -> Iterator[Input]:
    for path, size in files.find(folder).items():
        if "/_" not in path.removeprefix(folder):  # as Parquet readers do, and so a dataset's _work is no input
            yield from _if_input(path, size)


def _if_input(path: str, size: int) -> Iterator[Input]:
    name = path.lower()
    if (format_by_name(name) or name.endswith(COMPRESSED_JSON)) and not name.endswith(SIDECARS):
        yield Input(path, public_name(path), size)


def _listed(listing: str, settings: SourceSettings) -> Iterator[Input]:
    try:
        lines = gzip.decompress(files.read_bytes(listing)).decode("utf-8-sig").splitlines()
    except (FileNotFoundError, PermissionError, gzip.BadGzipFile, EOFError, UnicodeDecodeError) as error:
        raise UsageError(f"Cannot read the listing {public_name(listing)} ({error}): check its name.") from None
    # A listing that lies in a copy of Common Crawl names the files of that copy.
    root, in_copy, _ = listing.partition("/crawl-data/")
    is_copy = in_copy and "mirror" not in settings.model_fields_set
    base = root if is_copy else files.locate(settings.mirror)
    for line in filter(None, map(str.strip, lines)):
        path = line if files.is_url(line) or os.path.isabs(line) else f"{base}/{line}"
        if not path.endswith("/"):
            yield Input(path, public_name(path))
        elif not files.is_web(path):
            yield from _in_folder(path.rstrip("/"))


def _sampled(entry: Input) -> Input:
    try:
        with open(entry.path, "rb") as file:
            head, size = file.read(SAMPLE_BYTES), file.seek(0, os.SEEK_END)
            file.seek(max(size - SAMPLE_BYTES, 0))
            return replace(entry, size=size, sample=xxhash.xxh3_64_hexdigest(head + file.read()))
    except OSError:
        return entry  # the task that reads it reports the cause
