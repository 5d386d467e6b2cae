import random

import longtail
from tests.jobs.test_mine import cut_finely, texts, write
from tests.tiny_encoder import LABELS, tiny_model


def test_cognates_that_the_encoder_cannot_read_are_matched_by_spelling(tmp_path, monkeypatch, in_process):
    chooser = random.Random(0)
    stems = [["".join(chooser.choices("chjqwxaeiou", k=7)) for _ in range(12)] for _ in range(300)]
    pairs = [tuple(f"{ending} ".join(words) + f"{ending}." for ending in "ao") for words in stems]
    sides = [write(tmp_path / f"{number}.txt", side) for number, side in enumerate(zip(*pairs, strict=True))]

    def found(out, **settings):
        longtail.mine(*sides, tmp_path / out, encoder=tiny_model(), min_pair_score=1e-10, **LABELS, **settings)
        return set(texts(tmp_path / out))

    assert len(found("plain")) < 30
    assert found("spelled", spelling_candidates=True) == set(pairs)
    cut_finely(monkeypatch, 500)
    assert found("cut", spelling_candidates=True) == set(pairs)
