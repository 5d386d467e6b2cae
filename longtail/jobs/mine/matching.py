"""Scores the neighbours and matches them, in rounds that each learn from the last one's confident pairs."""

from collections.abc import Sequence

from longtail.engines import Work
from longtail.jobs.mine.vectors import VECTOR_MEMORY, join_side
from longtail.mining.encoders import ENCODER_MEMORY
from longtail.mining.inputs import read_pairs
from longtail.mining.scoring import candidates as scoring
from longtail.mining.scoring.candidates import Candidates
from longtail.mining.scoring.matching import ROWS, Matches, Matching, Usual, match
from longtail.mining.scoring.self_training import FEWEST_TO_LEARN, embed_seeds, gather_known, rescore_block
from longtail.mining.sides.profiles import Profile
from longtail.mining.sides.shards import Block, Side
from longtail.settings.mining import EncoderSettings, MiningSettings

MOST_SEEDS = 4096
LEARNED_FROM = ("text", "vector")


def read_seeds(settings: MiningSettings) -> list[tuple[str, str]]:
    return read_pairs(settings.seed_pairs, MOST_SEEDS) if settings.seed_pairs else []


def score_candidates(work: Work, sides: list[Side], profiles: list[Profile]) -> list[Candidates]:
    blocks = _blocks(sides[0])
    listed = work.map("list neighbours", scoring.list_neighbours, blocks)
    joined = join_side(work, "join neighbours", listed, "big_row", sides[1], ["text", "neighbours"])
    items, sizes = list(zip(blocks, joined, strict=True)), list(map(len, blocks))
    return work.map("score", scoring.score_block, items, profiles, memory=VECTOR_MEMORY, sizes=sizes, unit="sentences")


def match_in_rounds(
    work: Work,
    sides: list[Side],
    profiles: list[Profile],
    candidates: list[Candidates],
    seeds: Sequence[Sequence[str]],
    settings: MiningSettings,
    least: float,
) -> Matches:
    paths, encoder = [block.path for block in candidates], settings.only(EncoderSettings)
    matching = Matching(list(map(len, sides)), any(profile.lexicon for profile in profiles), least)
    memory = (1 << 30) + 2 * sum(matching.sizes)
    (matches,) = work.map("match", match, [paths], matching, Usual(), None, memory=memory)
    seeded, items = None, list[tuple[Block, str, list[str]]]()
    if seeds:
        (seeded,) = work.map("embed seeds", embed_seeds, [seeds], profiles, encoder, gpu=True, memory=ENCODER_MEMORY)
    for _ in range(max(settings.self_training, bool(seeds))):
        if not seeds and matches.sampled < FEWEST_TO_LEARN:
            break
        if not items:  # joined once, and only if a round is run
            joined = join_side(work, "join candidates", paths, "big_row", sides[1], LEARNED_FROM)
            items = list(zip(_blocks(sides[0]), paths, joined, strict=True))
        known = _gather(work, sides, matches.sample, seeded) if settings.self_training else seeded
        rescored = work.map("rescore", rescore_block, items, known, profiles, memory=VECTOR_MEMORY, unit="blocks")
        (matches,) = work.map("match", match, [rescored], matching, matches.usual, known, memory=memory)
    return matches


def _gather(work: Work, sides: list[Side], sample: str, seeds: str | None) -> str:
    joined = [
        join_side(work, "join confident pairs", [sample], column, side, LEARNED_FROM)[0]
        for column, side in zip(ROWS, sides, strict=True)
    ]
    return work.map("gather confident pairs", gather_known, [joined], sample, seeds)[0]


def _blocks(small: Side) -> list[Block]:
    return [small.block(start, start + scoring.BLOCK_ROWS) for start in range(0, len(small), scoring.BLOCK_ROWS)]
