"""Runs `filters.dedup` over a batch: only keys, ids and signatures travel."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from longtail.engines import Work
from longtail.filters.dedup import clusters, repeats
from longtail.jobs.build.overlap import overlapping
from longtail.jobs.build.shards import SIGNED, Inbox, Shard, deliver, exchange, receive, send
from longtail.storage import files


@dataclass
class Verdicts:
    """The files that say what becomes of one shard's pages."""

    duplicates: Inbox = field(default_factory=list)
    tallies: Inbox = field(default_factory=list)
    repeats: Inbox = field(default_factory=list)
    language_bytes: dict[str, int] = field(default_factory=dict)  # of the pages that stay


@dataclass
class Settled:
    duplicates: str | None
    tallies: str | None
    in_doubt: str | None


def find_duplicates(work: Work, shards: Sequence[Shard], published: Sequence[Shard]) -> list[Verdicts]:
    """Each new shard's verdicts. Shards are numbered from 0, the new ones first."""
    published = overlapping(work, shards, published)
    count = len(shards) + len(published)
    verdicts, tallies = [Verdicts() for _ in shards], []
    playing = [*shards, *published] if shards else []
    while playing:
        new = [shard for shard in playing if not shard.is_published]
        nominations = deliver(work, "nominate", work.map("nominate", _nominate, playing, len(playing)), len(playing))
        results = exchange(work, "elect", _elect, [inbox for inbox in nominations if inbox], count)
        winners = [(shard, results[shard.number]) for shard in playing if results[shard.number]]
        introductions = exchange(work, "introduce", _introduce, winners, count)
        verified = work.map("verify", _verify, [(shard, introductions[shard.number]) for shard in new])
        links = {shard.number: pair[0] for shard, pair in zip(new, verified, strict=True) if pair[0]}
        questions = deliver(work, "ask", [pair[1] for pair in verified], count)
        asked = [(links.get(number), inbox) for number, inbox in enumerate(questions) if inbox]
        answers = exchange(work, "answer", _answer, asked, count)
        settled = work.map("settle", _settle, [(path, answers[number]) for number, path in links.items()])
        playing = []
        for number, outcome in zip(links, settled, strict=True):
            verdicts[number].duplicates += [outcome.duplicates] if outcome.duplicates else []
            tallies.append(outcome.tallies)
            playing += [replace(shards[number], only=outcome.in_doubt)] if outcome.in_doubt else []
    for verdict, inbox in zip(verdicts, deliver(work, "tally", tallies, count), strict=False):
        verdict.tallies = inbox
    return verdicts


def find_repeated_lines(work: Work, shards: Sequence[Shard], verdicts: Sequence[Verdicts]) -> None:
    """Add to the verdicts the lines that recur among the pages that stay, and those pages' sizes."""
    survivors = [(shard, verdict.duplicates) for shard, verdict in zip(shards, verdicts, strict=True)]
    counted = work.map("count-lines", _count_lines, survivors, len(shards))
    counts = deliver(work, "count-lines", [path for path, _ in counted], len(shards))
    found = exchange(work, "find-repeats", _find_repeats, [inbox for inbox in counts if inbox], len(shards))
    for verdict, inbox, (_, language_bytes) in zip(verdicts, found, counted, strict=True):
        verdict.repeats, verdict.language_bytes = inbox, language_bytes


def _nominate(shard: Shard, partitions: int, out: str) -> str | None:
    return send(out, clusters.nominate(shard.load(*SIGNED), partitions))


def _elect(nominations: Inbox, out: str) -> str | None:
    return send(out, clusters.elect(files.read_table(nominations)))


def _introduce(item: tuple[Shard, Inbox], out: str) -> str | None:
    shard, results = item
    return send(out, clusters.introduce(shard.load(*SIGNED), files.read_table(results)))


def _verify(item: tuple[Shard, Inbox], out: str) -> tuple[str | None, str | None]:
    shard, introductions = item
    links = clusters.verify(shard.load(*SIGNED), receive(introductions))
    return send(f"{out}-links", links), send(out, clusters.ask(links))


def _answer(item: tuple[str | None, Inbox], out: str) -> str | None:
    links, questions = item
    return send(out, clusters.answer(receive(links), files.read_table(questions)))


def _settle(item: tuple[str, Inbox], out: str) -> Settled:
    links, answers = item
    duplicates, in_doubt = clusters.settle(files.read_table([links]), receive(answers))
    tallies = send(f"{out}-tallies", clusters.tally(duplicates))
    return Settled(send(out, duplicates), tallies, send(f"{out}-in-doubt", pa.table({"address": in_doubt})))


def _count_lines(item: tuple[Shard, Inbox], partitions: int, out: str) -> tuple[str | None, dict[str, int]]:
    shard, duplicates = item
    pages = shard.load("language", "bytes", "line_keys")
    if removed := receive(duplicates):
        pages = pages.filter(~np.isin(pages["address"].to_numpy(), removed["address"].to_numpy()))
    languages = pages["language"].combine_chunks().dictionary_encode()
    sizes = np.bincount(languages.indices.to_numpy(), pages["bytes"].to_numpy()).astype(int)
    language_bytes = dict(zip(languages.dictionary.to_pylist(), sizes.tolist(), strict=True))
    return send(out, repeats.count_lines(pages, partitions)), language_bytes


def _find_repeats(counts: Inbox, out: str) -> str | None:
    return send(out, repeats.find_repeats(files.read_table(counts)))
