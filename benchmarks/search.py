"""Neighbour search on random vectors: speed against FAISS's flat index, or time and memory as engine tasks.

python benchmarks/search.py                        16,000 a side, one thread each, by CPU time
python benchmarks/search.py SMALL BIG [exact|faiss]
"""

import os
import resource
import sys
import tempfile
import time

import numpy as np

from longtail.engines import open_work
from longtail.jobs.mine.arrays import write_arrays
from longtail.jobs.mine.neighbours import find_neighbours
from longtail.mining.neighbours import NEIGHBOURS, no_neighbours, unpack
from longtail.mining.vectors import Codes, unit
from longtail.settings.base import EngineSettings

SHARD = 32_768
random = np.random.default_rng(0)


def vectors(count):
    return unit(random.random((count, 768), np.float32) - 0.5)


def against_faiss(count=16_000):
    import faiss
    import torch

    from longtail.mining.search import search

    faiss.omp_set_num_threads(1)
    torch.set_num_threads(1)
    left, right = vectors(count), vectors(count)
    for size in (100, count):  # the first run loads the kernels
        start, lists = time.process_time(), (no_neighbours(size), no_neighbours(size))
        search(Codes.of(left[:size]), Codes.of(right[:size]), *lists)
        ours = time.process_time() - start
    start = time.process_time()
    for indexed, queries in ((left, right), (right, left)):
        index = faiss.IndexFlatIP(768)
        index.add(indexed)
        found = index.search(queries, NEIGHBOURS)[1]
    peer = time.process_time() - start
    same = (unpack(lists[0])[0] == found[:, :1]).any(axis=1).mean()
    print(f"ours {ours:.2f} s, FAISS {peer:.2f} s: {peer / ours:.1f}x; we list {same:.2%} of its nearest neighbours")


def at_scale(small, big, method="exact"):
    def write_side(name, count):
        for first in range(0, count, SHARD):
            codes = Codes.of(vectors(min(SHARD, count - first)), first)
            yield write_arrays(f"{folder}/{name}-{first}.npz", **codes._asdict()), len(codes.rows)

    with tempfile.TemporaryDirectory() as folder:
        sides = list(write_side("small", int(small))), list(write_side("big", int(big)))
        with open_work(EngineSettings(workers=1), folder) as work:
            find_neighbours(work, *sides, method)
    driver, worker = (
        resource.getrusage(who).ru_maxrss / 2**20 for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )
    print(f"{sum(os.times()[2:4]):.0f} s of one core; peak memory {worker:.2f} GB a worker, {driver:.2f} GB the driver")


if __name__ == "__main__":
    at_scale(*sys.argv[1:]) if sys.argv[1:] else against_faiss()
