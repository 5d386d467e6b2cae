"""Search, score by ratio margin and match one to one."""

import numpy as np
import pyarrow as pa

from longtail.corpus.schemas import conform
from longtail.engines import Work
from longtail.jobs.mine.arrays import write_arrays
from longtail.jobs.mine.neighbours import Neighbours, find_neighbours, lists_at
from longtail.jobs.mine.publish import CHOSEN, published_rows
from longtail.jobs.mine.shards import Shard, Side
from longtail.mining.neighbours import unpack
from longtail.mining.vectors import Codes
from longtail.storage import files


def mine_sentences(work: Work, source: Side, target: Side, published: list[str]) -> list[str]:
    codes = [work.map("project", _project, side.shards) for side in (source, target)]
    return work.map("match", _match, [find_neighbours(work, *codes)], source, target, published)[0]


def _project(shard: Shard, out: str) -> tuple[str, int]:
    return write_arrays(f"{out}.npz", **Codes.of(shard.read()[1], shard.first)._asdict()), shard.count


def _match(found: Neighbours, source: Side, target: Side, published: list[str], out: str) -> list[str]:
    rows = np.arange(len(source))
    others, scores = unpack(lists_at(found.forward, rows))
    back, back_scores = unpack(lists_at(found.backward, others[:, 0]))
    margin = 2 * scores[:, 0] / (scores[:, :4].mean(1) + back_scores[:, :4].mean(1))
    keep = (back[:, 0] == rows) & (margin > 1.15) & ~np.isin(rows, published_rows(published, "source", source))
    keep &= ~np.isin(others[:, 0], published_rows(published, "target", target))
    columns = {"source_rows": rows[keep, None].tolist(), "target_rows": others[keep, :1].tolist()}
    table = conform(pa.table({"score": np.minimum(margin[keep] - 0.6, 1)}), CHOSEN, **columns)
    return [files.write_table(f"{out}.parquet", table)] if keep.any() else []
