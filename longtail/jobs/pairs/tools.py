"""Test sets and their scores, word lists, aligning two texts, and adapting an encoder."""

import os
from collections.abc import Iterator
from itertools import islice
from typing import Any

from longtail.errors import UsageError, require_extra
from longtail.mining.bitext.gold import Scores, hide_pairs, is_sentence, score_pairs
from longtail.mining.bitext.writing import write_tsv
from longtail.mining.inputs import is_empty_run, read_pairs, read_sentences, stream_pairs
from longtail.progress import progress
from longtail.settings.base import Location, Sources, listed
from longtail.settings.mining import AdaptSettings, EncoderSettings, LexiconSettings, TestSetSettings, UserEncoder
from longtail.storage import files
from longtail.storage.userfiles import read_lines
from longtail.threads import with_workers

ID_COLUMNS = ("source_id", "target_id")
MOST_LEXICON_PAIRS, MOST_TRAINING_EXAMPLES = 100_000, 1_000_000


def evaluate(pairs: Location, gold: Location) -> Scores:
    """Score mined pairs against `gold`, whose lines are `source_id<TAB>target_id`."""
    wanted = {(source.strip('"'), target.strip('"')) for source, target in stream_pairs(gold, ID_COLUMNS)}
    if not wanted:
        raise UsageError(f"{gold} is empty: write each gold pair as source_id<TAB>target_id.")
    found = set() if is_empty_run(pairs) else set(stream_pairs(pairs, ID_COLUMNS))
    for path, ids in ((gold, wanted), (pairs, found)):
        if 2 * sum(map(is_sentence, (name for pair in ids for name in pair))) >= len(ids) > 0:
            raise UsageError(
                f"{path} holds sentences, not ids: give what `mine` wrote, and gold as source_id<TAB>target_id."
            )
    return score_pairs(found, wanted)


def testset(parallel: Location, source: Location, target: Location, out: Location, **settings: Any) -> int:
    """Hide translations in monolingual text. Writes `source.tsv`, `target.tsv` and `gold.tsv`, and counts the gold."""
    chosen, out = TestSetSettings.load(**settings), files.locate(out)
    monolingual = [_texts(path) for path in (source, target)]
    tables = hide_pairs(read_pairs(parallel), monolingual, chosen.shuffle_seed)
    if not tables[2]:
        raise UsageError(f"{parallel} holds no pairs: write each as source<TAB>target.")
    for name, rows in zip(("source", "target", "gold"), tables, strict=True):
        write_tsv(f"{out}/{name}.tsv", rows)
    return len(tables[2])


@with_workers
def lexicon(inputs: Sources, out: Location, **settings: Any) -> int:
    """Write `source word<TAB>target word<TAB>score`, from pairs or from two files of word vectors."""
    chosen, inputs = LexiconSettings.load(**settings), listed(inputs)
    if len(inputs) not in (1, 2) or (chosen.seed_words and len(inputs) == 1):
        raise UsageError("Give either pairs alone, or two files of word vectors with or without --seed-words.")
    require_extra("mine", "torch", "scipy", "anyascii")
    from longtail.mining.lexicons.induction import from_pairs, from_vectors, read_word_vectors

    if len(inputs) == 1:
        entries = from_pairs(read_pairs(inputs[0], MOST_LEXICON_PAIRS))
    else:
        seeds = read_pairs(chosen.seed_words) if chosen.seed_words else []
        entries = from_vectors(read_word_vectors(inputs[0]), read_word_vectors(inputs[1]), seeds)
    return write_tsv(files.locate(out), ((source, target, f"{score:.3f}") for source, target, score in entries))


@with_workers
def align(source: Location, target: Location, out: Location, **settings: Any) -> int:
    """Align two versions of one text, a sentence a line, and return the number of steps.

    Each line of `out` has both sides' line numbers, from 1 and joined by commas, a probability, and both texts.
    """
    from longtail.mining.encoders import check_encoder

    chosen = EncoderSettings.load(**settings)
    sides = [
        [(number, line) for number, line in enumerate(read_lines(path), 1) if line.strip()] for path in (source, target)
    ]
    check_encoder(chosen)
    from longtail.mining.pages.alignment import MOST_CELLS

    if len(sides[0]) * len(sides[1]) > MOST_CELLS:
        raise UsageError(
            f"{len(sides[0]):,} by {len(sides[1]):,} lines is over the limit of {MOST_CELLS:,} in product:"
            " align a chapter at a time."
        )
    rows = []
    for *spans, probability in _align_texts([[line for _, line in side] for side in sides], chosen):
        parts = [side[span.start : span.stop] for side, span in zip(sides, spans, strict=True)]
        numbers = [",".join(str(number) for number, _ in part) for part in parts]
        rows.append([*numbers, f"{probability:.3f}", *(" ".join(line.strip() for _, line in part) for part in parts)])
    return write_tsv(files.locate(out), rows)


def _align_texts(sides: list[list[str]], settings: EncoderSettings) -> list[tuple[range, range, float]]:
    import numpy as np

    from longtail.mining.encoders import embed_for_mining
    from longtail.mining.pages import alignment
    from longtail.mining.scoring.surface import Surface
    from longtail.mining.sides.spaces import Space

    if not all(sides):  # each line of the other stands alone
        left_alone, right_alone = ([range(n, n + 1) for n in range(len(side))] for side in sides)
        return [(span, range(0), 1.0) for span in left_alone] + [(range(0), span, 1.0) for span in right_alone]
    vectors = [embed_for_mining(side, settings) for side in sides]
    left, right = (
        alignment.Text(side, Space.fit(v, "centre").correct(v)) for side, v in zip(sides, vectors, strict=True)
    )
    return list(alignment.align(left, right, np.stack([Surface(side).rarities() for side in sides])))


@with_workers
def adapt(out: Location, **settings: Any) -> str:
    """Train an encoder further on pairs, plain text or both, and save it in the folder `out` for `--encoder`."""
    from longtail.mining.encoders import check_encoder

    chosen, out = AdaptSettings.load(**settings), files.locate(out)
    if isinstance(chosen.encoder, UserEncoder):
        raise UsageError("A function cannot be trained further: give a model's hub name or folder as --encoder.")
    if files.is_url(out) or (os.path.exists(out) and (not os.path.isdir(out) or os.listdir(out))):
        raise UsageError(f"{out} is not a new folder on this machine: choose another --out.")
    pairs = read_pairs(chosen.parallel, MOST_TRAINING_EXAMPLES) if chosen.parallel else []
    sentences = list(islice(_texts(chosen.monolingual), MOST_TRAINING_EXAMPLES)) if chosen.monolingual else []
    if len(pairs) < 2 and not sentences:
        raise UsageError("There is nothing to learn from: give --parallel pairs, --monolingual text or both.")
    check_encoder(chosen.only(EncoderSettings))
    from longtail.mining.encoders.adaptation import train_further

    with progress("adapt", chosen.epochs * (len(pairs) + len(sentences)), "examples") as advance:
        train_further(chosen, pairs, sentences, out, advance)
    return out


def _texts(path: Location) -> Iterator[str]:
    return (text for _, text, _ in read_sentences(files.locate(path)) if text)
