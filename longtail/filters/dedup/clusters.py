"""Which page duplicates which, decided shard by shard through messages.

Each band key has one leader: its best page. A page that is similar to none of its leaders stays. A page
that is similar to a leader that stays is removed. The rest, whose similar leaders are themselves in doubt,
go through another round among themselves. So `duplicate_of` always stays, and no chain removes a page.

A shard speaks only for its own best page of each key, so a key that millions of pages share costs each
shard one message. A message is a row whose `partition` names its receiver.
"""

import numpy as np
import pyarrow as pa

from longtail.filters.dedup.groups import WHOLE, best_rows, shard_of
from longtail.filters.dedup.signatures import KEYS, MIN_SIMILARITY, as_matrix, band_keys, hash_strings, similarity

PUBLISHED = np.iinfo(np.int64).max  # the rank of pages from earlier batches, which always stay
DESCRIPTION = ["address", "rank", "id", "text_hash", "signature"]


def rank_pages(letters: np.ndarray, id_hashes: np.ndarray, is_whole: np.ndarray | bool = True) -> np.ndarray:
    """A whole page is better than one language's part of a mixed one. Then the longer is, and then the id decides."""
    return is_whole * WHOLE | np.minimum(letters, 2**22 - 2) << 40 | id_hashes & (2**40 - 1)


def nominate(pages: pa.Table, partitions: int) -> pa.Table:
    """The shard's best page for each key."""
    keys, leaders = _local_leaders(pages)
    rows, bands = np.nonzero(leaders == np.arange(len(pages))[:, None])
    keys = keys[rows, bands]
    nominations = {"partition": keys % partitions, "key": keys, "band": bands.astype(np.int8)}
    return pa.table(nominations | {name: pages[name].take(rows) for name in ("address", "rank")})


def elect(nominations: pa.Table) -> pa.Table:
    """Tell each key's leader who else was nominated."""
    keys, ranks, addresses = (nominations[name].to_numpy() for name in ("key", "rank", "address"))
    leaders = addresses[best_rows(keys, ranks, addresses)]
    beaten = leaders != addresses
    results = {"partition": shard_of(leaders), "leader": leaders, "follower": addresses}
    return pa.table(results | {"band": nominations["band"]}).filter(beaten)


def introduce(pages: pa.Table, results: pa.Table) -> pa.Table:
    """Send each leader's description to those it beat, once for all the bands that it won."""
    bits = np.left_shift(1, results["band"].to_numpy(), dtype=np.int64)
    leaders, followers = results["leader"].to_numpy(), results["follower"].to_numpy()
    order = np.lexsort((followers, leaders))
    leaders, followers = leaders[order], followers[order]
    firsts = np.flatnonzero((np.diff(leaders, prepend=-1) != 0) | (np.diff(followers, prepend=-1) != 0))
    return (
        pages.select(DESCRIPTION)
        .take(_rows(pages, leaders[firsts]))
        .append_column("partition", [shard_of(followers[firsts])])
        .append_column("follower", [followers[firsts]])
        .append_column("bands", [np.bitwise_or.reduceat(bits[order], firsts)])
    )


def verify(pages: pa.Table, introductions: pa.Table | None) -> pa.Table:
    """Every page's similar leaders. These links go to the leaders' shards, to ask whether they stay."""
    _, leaders = _local_leaders(pages)
    known = pages.select(DESCRIPTION)
    if introductions:
        above = np.tile(np.arange(len(pages))[:, None], KEYS)
        messages, bands = np.nonzero(introductions["bands"].to_numpy()[:, None] >> np.arange(KEYS) & 1)
        above[_rows(pages, introductions["follower"].to_numpy())[messages], bands] = len(pages) + messages
        leaders = np.take_along_axis(above, leaders, axis=0)
        known = pa.concat_tables([known, introductions.select(DESCRIPTION)])
    leaders.sort(axis=1)
    is_new = (np.diff(leaders, axis=1, prepend=-1) != 0) & (leaders != np.arange(len(pages))[:, None])
    rows, leaders = np.nonzero(is_new)[0], leaders[is_new]
    signatures, text_hashes = as_matrix(known["signature"]), known["text_hash"].to_numpy()
    chunks = np.array_split(np.arange(len(rows)), len(rows) // 100_000 + 1)
    similar = np.concatenate([similarity(signatures[rows[c]], signatures[leaders[c]]) for c in chunks])
    # After an upgrade, a published record may come again with another text or language. It is still that record.
    ids = hash_strings(known["id"])
    is_linked = (similar >= MIN_SIMILARITY) | (ids[rows] == ids[leaders])
    rows, leaders = rows[is_linked], leaders[is_linked]
    is_other_record = ids[rows] != ids[leaders]
    return pa.table(
        {
            "address": pages["address"].take(rows),
            "leader": known["address"].take(leaders),
            "leader_rank": known["rank"].to_numpy()[leaders] - is_other_record,  # published pages rank alike
            "duplicate_of": known["id"].take(leaders),
            "is_exact": (text_hashes[rows] == text_hashes[leaders]) | ~is_other_record,
        }
    )


def ask(links: pa.Table) -> pa.Table:
    """One question for each leader: do you stay?"""
    leaders, firsts = np.unique(links["leader"].to_numpy(), return_index=True)
    askers = shard_of(links["address"].to_numpy()[firsts])
    return pa.table({"partition": shard_of(leaders), "leader": leaders, "asker": askers})


def answer(links: pa.Table | None, questions: pa.Table) -> pa.Table:
    """The leaders that stay: those with no link of their own."""
    stays = ~np.isin(questions["leader"].to_numpy(), links["address"].to_numpy() if links else [])
    return pa.table({"partition": questions["asker"], "leader": questions["leader"]}).filter(stays)


def settle(links: pa.Table, answers: pa.Table | None) -> tuple[pa.Table, np.ndarray]:
    """Each duplicate's link to its best leader that stays, and the addresses of the pages still in doubt."""
    firm = links.filter(np.isin(links["leader"].to_numpy(), answers["leader"].to_numpy() if answers else []))
    addresses, ranks, leaders = (firm[name].to_numpy() for name in ("address", "leader_rank", "leader"))
    duplicates = firm.take(np.unique(best_rows(addresses, ranks, leaders)))
    return duplicates, np.setdiff1d(links["address"].to_numpy(), addresses)


def tally(duplicates: pa.Table) -> pa.Table:
    """Tell each leader how many of this shard's pages it stands for."""
    leaders, counts = np.unique(duplicates["leader"].to_numpy(), return_counts=True)
    return pa.table({"partition": shard_of(leaders), "leader": leaders, "duplicates": counts})


def _local_leaders(pages: pa.Table) -> tuple[np.ndarray, np.ndarray]:
    keys, ranks, addresses = band_keys(pages), pages["rank"].to_numpy(), pages["address"].to_numpy()
    return keys, np.stack([best_rows(band, ranks, addresses) for band in keys.T], axis=1)


def _rows(pages: pa.Table, addresses: np.ndarray) -> np.ndarray:
    return np.searchsorted(pages["address"].to_numpy(), addresses)
