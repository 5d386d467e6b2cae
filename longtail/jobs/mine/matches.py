"""Matches the finalists one to one, and fits their probabilities on a sample."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from longtail.engines import Work
from longtail.jobs.mine.arrays import Sized, read_arrays
from longtail.jobs.mine.contest import ROWS, contest, read_rest, write_claims
from longtail.jobs.mine.joins import fold
from longtail.mining.calibration import Calibration
from longtail.mining.evidence import ODD_LENGTH
from longtail.storage import files

CONFIDENT = 0.5  # a stricter cut learns less, and moves more with the input
MOST_TO_FIT, MOST_TO_LEARN = 131_072, 8192

Scored = tuple[str, str | None]  # a block of finalists, and what self-training adds to their scores


@dataclass(frozen=True)
class Matches:
    winners: list[str]  # files with ROWS, and the score as `rank`
    calibration: Calibration
    sample: str  # of the confident ones
    sampled: int
    length_ratio: float
    copies: int
    strangers: int

    def read(self, path: str) -> pa.Table:
        """Some winners, each with its `probability`."""
        return _with_probability(files.read_table([path]), self.calibration)


def match(work: Work, blocks: Sequence[Scored], known: str | None, usual_ratio: float) -> Matches:
    """`known` has the sentences that self-training has seen."""
    claims, copies, strangers = zip(*work.map("match", _claim, blocks, usual_ratio), strict=True)
    decided = contest(work, "match", list(claims))
    # The pairs that would be chosen if the real choices were gone show how high chance reaches.
    decoys = contest(work, "match", work.map("match", _claim_again, [part.rest for part in decided], known))
    winners = [[part.winners[0] for part in parts] for parts in (decided, decoys)]
    return work.map("calibrate", _calibrate, [winners], sum(copies), sum(strangers))[0]


def _claim(block: Scored, usual_ratio: float, out: str) -> tuple[Sized, int, int]:
    rows, others, score, ratio, copies, strangers = read_arrays(f"{block[0]}.npz").values()
    score = score - ODD_LENGTH * abs(ratio - usual_ratio) + (read_arrays(block[1])["score"] if block[1] else 0)
    columns = {"name": rows << 32 | others, "rank": np.float64(score), "ratio": ratio, ROWS[0]: rows, ROWS[1]: others}
    # A sentence that stands on both sides is in the wrong language on one of them, or in none.
    taken = [np.unique(side[copies]) for side in (rows, others)]
    claims = write_claims(f"{out}.parquet", pa.table(columns).filter(~strangers), taken)
    return claims, len(taken[0]), len(np.setdiff1d(rows[strangers], rows[~strangers]))


def _claim_again(rest: str, known: str | None, out: str) -> Sized:
    losers, taken = read_rest(rest)
    for number, column in enumerate(ROWS if known else ()):  # what was learned from scores too well to be a decoy
        seen = read_arrays(f"{known}-{number}.npz", "rows")["rows"]
        losers = losers.filter(~np.isin(losers[column].to_numpy(), seen))
    return write_claims(f"{out}.parquet", losers, taken)


def _calibrate(winners: list[list[str]], copies: int, strangers: int, out: str) -> Matches:
    fitted = (_fair_sample(files.stream_tables(paths, ["name", "rank"]))["rank"].to_numpy() for paths in winners)
    calibration = Calibration.fit(*fitted)
    tables = (_with_probability(table, calibration) for table in files.stream_tables(winners[0]))
    confident = _fair_sample(table.filter(table["probability"].to_numpy() >= CONFIDENT) for table in tables)
    ratio = float(np.median(confident["ratio"].to_numpy())) if len(confident) else 0.0
    sample = files.write_table(f"{out}.parquet", confident[:MOST_TO_LEARN])
    return Matches(winners[0], calibration, sample, min(len(confident), MOST_TO_LEARN), ratio, copies, strangers)


def _fair_sample(tables: Iterable[pa.Table]) -> pa.Table:
    """Those with the lowest rows, since rows are in the order of a hash."""
    return fold(tables, lambda table: table.sort_by("name")[:MOST_TO_FIT])


def _with_probability(table: pa.Table, calibration: Calibration) -> pa.Table:
    return table.append_column("probability", pa.array(calibration.probabilities(table["rank"].to_numpy())))
