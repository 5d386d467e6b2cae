"""Lines that recur across the pages of one host, found like duplicates: each shard speaks once for a line."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from longtail.filters.dedup.groups import WHOLE, best_rows, shard_of
from longtail.filters.dedup.signatures import hash_strings, scramble
from longtail.filters.lines import owners

MIN_PAGES = 3  # two pages that share a passage are more often quoting than boilerplate
NO_KEY = 0


def line_keys(lines: pa.ListArray, hosts: pa.Array, languages: pa.ChunkedArray, letters: np.ndarray) -> np.ndarray:
    """A key for each line on its host, in its page's language: translations of a page share its code and tables.

    Lines without letters, such as a closing brace, are never boilerplate.
    """
    documents = owners(lines)
    sites = scramble(hash_strings(hosts.fill_null("")) ^ scramble(hash_strings(languages.fill_null(""))))
    keys = sites[documents] ^ hash_strings(lines.flatten())
    return np.where(pc.is_valid(hosts).to_numpy(zero_copy_only=False)[documents] & (letters > 0), keys, NO_KEY)


def count_lines(pages: pa.Table, partitions: int) -> pa.Table:
    """For each line: on how many of these pages it stands, and the shortest of them, a whole page if there is one.

    That one keeps the line, so a post keeps its text from the longer index pages that quote it.
    """
    lines = pages["line_keys"].combine_chunks()
    keys, rows = lines.flatten().to_numpy(), owners(lines)
    _, distinct = np.unique(scramble(keys) + rows, return_index=True)
    distinct = distinct[keys[distinct] != NO_KEY]
    keys, rows = keys[distinct], rows[distinct]
    ranks, addresses = pages["rank"].to_numpy()[rows] ^ (WHOLE - 1), pages["address"].to_numpy()[rows]
    best, counts = np.unique(best_rows(keys, ranks, addresses), return_counts=True)
    columns = {"key": keys[best], "pages": counts, "rank": ranks[best], "address": addresses[best]}
    return pa.table({"partition": keys[best] % partitions} | columns)


def find_repeats(counts: pa.Table) -> pa.Table:
    """Tell every shard that has a repeated line which page keeps it."""
    keys, ranks, addresses = (counts[name].to_numpy() for name in ("key", "rank", "address"))
    best = best_rows(keys, ranks, addresses)
    is_repeated = np.bincount(best, counts["pages"].to_numpy())[best] >= MIN_PAGES
    return pa.table({"partition": shard_of(addresses), "key": keys, "keeper": addresses[best]}).filter(is_repeated)


def is_surplus(keys: np.ndarray, addresses: np.ndarray, is_clean: np.ndarray, repeats: pa.Table | None) -> np.ndarray:
    """For each line: is it repeated, and not the one clean occurrence that stays?"""
    if not repeats:
        return np.zeros(len(keys), bool)
    found = pc.index_in(keys, repeats["key"]).fill_null(-1).to_numpy()
    candidates = np.flatnonzero((found >= 0) & is_clean & (repeats["keeper"].to_numpy()[found] == addresses))
    surplus = found >= 0
    surplus[candidates[np.unique(keys[candidates], return_index=True)[1]]] = False
    return surplus
