"""`--quota`: reads files in a seeded order until each language has enough documents, from enough hosts."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import pyarrow as pa
import xxhash

from longtail.corpus.manifest import Manifest
from longtail.corpus.sources import Input
from longtail.engines import Work
from longtail.filters.hosts import host_of
from longtail.filters.language.labels import known_labels
from longtail.jobs.build.resolve import Part, with_verdicts
from longtail.settings.build import QuotaSettings, RowSettings
from longtail.storage import files

FIRST_WAVE, LARGEST_WAVE = 2, 256  # files in a batch; never the number of workers, which must not change the rows
COLUMNS = ["id", "url", "language", "model_opinions"]

log = logging.getLogger(__name__)


class Candidate(NamedTuple):
    rank: str
    id: str
    host: str | None  # with the language in front
    quotas: list[str]  # those that it may count for


@dataclass(frozen=True)
class Room:
    """What a dataset still takes. A quota is named by its label, and with `--select any` also by its model."""

    settings: QuotaSettings
    missing: Counter[str]
    hosts: Counter[str]

    def fill(self, candidates: Iterable[Candidate]) -> tuple[list[Candidate], "Room"]:
        """The candidates that fit, taken in their seeded order, and the room that is left."""
        taken, missing, hosts = [], self.missing.copy(), self.hosts.copy()
        for candidate in sorted(candidates):
            is_capped = candidate.host and hosts[candidate.host] == self.settings.max_per_host
            if not is_capped and (quotas := [name for name in candidate.quotas if missing[name]]):
                taken.append(candidate)
                missing.subtract(quotas)
                hosts.update([candidate.host] if candidate.host else [])
        return taken, Room(self.settings, +missing, hosts)


def room_left(folder: str, manifest: Manifest, settings: RowSettings) -> Room | None:
    if not settings.quota:
        return None
    names = list(settings.languages)
    if settings.select == "any":
        models = {known.label: known.models for known in known_labels(settings)}
        names = [f"{label} by {model}" for label in names for model in models.get(label, ["longtail"])]
    missing, hosts = Counter(dict.fromkeys(names, settings.quota)), Counter[str]()
    for table in files.stream_tables([f"{folder}/{name}" for name in manifest.files("documents")], COLUMNS):
        for document in _describe(table, settings.seed):
            missing.subtract(document.quotas)
            hosts.update([document.host] if document.host else [])
    return Room(settings.only(QuotaSettings), +missing, hosts)


def waves(inputs: Sequence[Input], folder: str, manifest: Manifest, settings: RowSettings) -> Iterator[Sequence[Input]]:
    """The inputs of each batch to add. The caller adds one to `manifest` before it asks for the next."""
    if not settings.quota:
        yield inputs
        return
    left = sorted(inputs, key=lambda entry: _rank(entry.source, settings.seed))
    failures: dict[str, str] = {}
    while (room := room_left(folder, manifest, settings)) and room.missing and left:
        size = min(FIRST_WAVE << len(manifest.batches), LARGEST_WAVE)
        yield left[:size]
        left, failures = left[size:], failures | manifest.failed_inputs
    manifest.shortfalls = dict(room.missing) if room else {}
    manifest.failed_inputs = failures if manifest.shortfalls else {}
    for name, count in manifest.shortfalls.items():
        log.warning("The quota for %s is %d short of %d: add more sources.", name, count, settings.quota)


def apply_quotas(work: Work, parts: Sequence[Part], room: Room) -> list[Part]:
    """Each part names its best candidates, and the best of all those are chosen."""
    shortlists = work.map("shortlist", _shortlist, parts, room)
    chosen = {candidate.id for candidate in room.fill(chain(*shortlists))[0]}
    return [
        replace(part, chosen=[candidate.id for candidate in shortlist if candidate.id in chosen])
        for part, shortlist in zip(parts, shortlists, strict=True)
    ]


def _shortlist(part: Part, room: Room, out: str) -> list[Candidate]:
    survivors = files.read_table([part.scanned], COLUMNS).filter(with_verdicts(part)["reason"].is_null())
    return room.fill(_describe(survivors, room.settings.seed))[0]


def _describe(documents: pa.Table, seed: int) -> Iterator[Candidate]:
    for row in documents.to_pylist():
        label, host = row["language"], host_of(row["url"])
        by_model = [f"{label} by {opinion['model']}" for opinion in row["model_opinions"] if opinion["picked"]]
        yield Candidate(_rank(row["id"], seed), row["id"], host and f"{label} {host}", [label, *by_model])


def _rank(name: str, seed: int) -> str:
    return xxhash.xxh3_64_hexdigest(f"{seed} {name}".encode())
