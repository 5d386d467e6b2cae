"""Pairs up the pages that may be versions of each other, by their links and by the sentences that they share."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from longtail.engines import Work
from longtail.jobs.mine.arrays import Sized
from longtail.jobs.mine.contest import ENDS, ROWS
from longtail.jobs.mine.joins import answers, first_of_each, fold, index_tables, look_up, partitions_for, regroup
from longtail.jobs.mine.matches import Matches
from longtail.jobs.mine.shards import Side
from longtail.mining.alignment import MOST_CELLS
from longtail.mining.links import MOST_PAGES_A_LINK, hash_text, linked_pages
from longtail.storage import files

CONFIDENT = 0.8
FEWEST_SHARED = 3  # a shared sentence is one vote for two pages, and a link is enough on its own
BUNDLE_SENTENCES, LONGEST_PAGE = 40_000, 20_000
PAGE_COLUMNS = ("id", "url", "keys", "lines")


def pair_pages(work: Work, pages: Sequence[list[Sized]], sides: Sequence[Side], matches: Matches) -> list[list[str]]:
    """Bundles of page pairs: two files each, small side first, with PAGE_COLUMNS in corresponding rows."""
    step, count = "pair pages", partitions_for(sum(size for side in pages for _, size in side))
    paths = [[path for path, _ in side] for side in pages]
    links = [regroup(work, step, side, "links", count, ["page"]) for side in paths]
    votes = work.map(step, _vote_by_links, list(zip(*links, strict=True)))
    winners = [[path] for path in matches.winners]
    ids = [look_up(work, step, winners, rows, side.index("row", "id")) for rows, side in zip(ROWS, sides, strict=True)]
    votes += work.map(step, _vote_by_sentences, list(zip(matches.winners, *ids, strict=True)), matches)
    pairs = work.map(step, _count_votes, regroup(work, step, votes, ENDS[0], count))
    fetched = [
        look_up(work, step, pairs, end, index_tables(work, step, side, "page", count, PAGE_COLUMNS))
        for end, side in zip(ENDS, paths, strict=True)
    ]
    return [bundle for made in work.map(step, _bundle, list(zip(pairs, *fetched, strict=True))) for bundle in made]


def _write_votes(out: str, pages: Sequence[np.ndarray], votes: int) -> str:
    table = pa.table([*pages, np.full(len(pages[0]), votes)], [*ENDS, "votes"])
    return files.write_table(f"{out}.parquet", table)


def _vote_by_links(sides: Sequence[list[str]], out: str) -> str:
    enough = partial(first_of_each, key="links", count=MOST_PAGES_A_LINK + 1)
    tables = [fold(files.stream_tables(paths, ["links", "page"]), enough) for paths in sides]
    return _write_votes(out, linked_pages(*tables), FEWEST_SHARED)


def _vote_by_sentences(item: tuple[str, list[str], list[str]], matches: Matches, out: str) -> str:
    path, *fetched = item
    pairs = matches.read(path)
    pairs = pairs.filter(pairs["probability"].to_numpy() >= CONFIDENT)
    ids = [answers(paths, pairs[rows].to_numpy())["id"] for rows, paths in zip(ROWS, fetched, strict=True)]
    pages = [np.array([hash_text(name.rpartition(":")[0]) for name in side.to_pylist()], np.int64) for side in ids]
    return _write_votes(out, pages, 1)


def _count_votes(paths: list[str], out: str) -> list[str]:
    votes = files.read_table(paths).group_by(ENDS).aggregate([("votes", "sum")])
    pairs = votes.filter(votes["votes_sum"].to_numpy() >= FEWEST_SHARED).sort_by([(end, "ascending") for end in ENDS])
    return [files.write_table(f"{out}.parquet", pairs)]


def _bundle(item: tuple[list[str], list[str], list[str]], out: str) -> list[list[str]]:
    pairs = files.read_table(item[0])
    pages = [answers(paths, pairs[end].to_numpy()) for end, paths in zip(ENDS, item[1:], strict=True)]
    sizes = [pc.list_value_length(side["keys"]).to_numpy().astype(np.int64) for side in pages]
    # Longer pages are still mined sentence by sentence.
    fitting = np.flatnonzero((sizes[0] * sizes[1] <= MOST_CELLS) & (np.maximum(*sizes) <= LONGEST_PAGE))
    bundles = np.cumsum((sizes[0] + sizes[1])[fitting]) // BUNDLE_SENTENCES
    return [
        [
            files.write_table(
                f"{out}-{bundle}-{end}.parquet", side.select(PAGE_COLUMNS).take(fitting[bundles == bundle])
            )
            for end, side in zip(ENDS, pages, strict=True)
        ]
        for bundle in np.unique(bundles)
    ]
