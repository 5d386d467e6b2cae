from random import Random
from string import ascii_lowercase

from longtail.training.classifiers.folds import make_folds


def test_copies_and_minimal_pairs_share_a_fold():
    stems = [
        " ".join("".join(Random(f"{row} {at}").choices(ascii_lowercase, k=6)) for at in range(6)) for row in range(30)
    ]
    texts = [(f"{start} {stem}",) for stem in stems for start in ("Haben Sie", "Hast du", "HAST DU")]
    held_out = [set(left_out.tolist()) for _, left_out in make_folds(texts, seed=0)]
    assert sorted(row for rows in held_out for row in rows) == list(range(90))
    assert [(len(rows), len({row // 3 for row in rows})) for rows in held_out] == [(18, 6)] * 5
