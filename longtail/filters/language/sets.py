"""A short line is often valid in several close languages, and then gets them all."""

import numpy as np

from longtail.filters.language.own import Ranking

CLOSE_LANGUAGES = (
    "dan nob nno swe", "bos hrv srp", "ind zsm", "ces slk", "hsb dsb", "spa glg por ast", "zul xho nbl", "kin run",
    "bul mkd", "bam dyu",
)  # fmt: skip
SAME_COST, SHORT_WORDS = 3.5, 5  # nats; less for a longer line, which is seldom the same in two languages


def families(codes: list[str]) -> np.ndarray:
    """For each code, and last for code -1, its place in `CLOSE_LANGUAGES` or -1."""
    places = {code: place for place, family in enumerate(CLOSE_LANGUAGES) for code in family.split()}
    return np.array([places.get(code, -1) for code in codes] + [-1])


def also_valid(chosen: np.ndarray, ranking: Ranking, family: np.ndarray) -> np.ndarray:
    """For each line a row of codes: the `chosen` one, then the close ones that it suits as well, and else -1."""
    is_chosen = ranking.codes == chosen[:, None]
    cost = np.where(is_chosen, ranking.costs, np.inf).min(axis=1)
    leeway = SAME_COST / np.maximum(ranking.clues.words / SHORT_WORDS, 1) ** 0.5
    suits = ranking.costs <= (np.where(is_chosen.any(axis=1), cost, ranking.costs[:, 0]) + leeway)[:, None]
    close = (family[ranking.codes] == family[chosen, None]) & (family[chosen, None] >= 0) & ~is_chosen
    for place in range(1, close.shape[1]):
        close[:, place] &= (ranking.codes[:, :place] != ranking.codes[:, place, None]).all(axis=1)
    return np.hstack([chosen[:, None], np.where(close & suits, ranking.codes, -1)])
