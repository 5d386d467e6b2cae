import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from longtail.filters.quality.features import describe
from longtail.filters.quality.network import bucket_starts, look_up


def features(*lines):
    return describe(pa.array(lines, pa.string()), np.array([0, len(lines)]))


def test_shape_is_the_same_across_scripts():
    shapes = [
        features(line).shapes for line in ("Dom stoit tam.", "Дом стоит там.", "ტყე დიდია ძან.", "בית גדולה כאן।")
    ]
    assert np.array_equal(shapes[0], shapes[1])
    assert np.array_equal(shapes[2], shapes[3])


def test_cues_ignore_case_digits_and_invisible_signs():
    assert features("COOKIE Policy 2019").cues.tolist() == features("coo\u200bkie policy ٢٠٢٥").cues.tolist()


def test_a_phrase_without_spaces_has_its_cues_inside_a_longer_line():
    for phrase in ("版权所有", "สงวนลิขสิทธิ์"):
        inner = set(features(phrase).cues[:-1])
        assert len(inner) >= 3
        assert inner <= set(features(f"{phrase[::-1]}{phrase}{phrase[0]}").cues)


def test_only_copies_in_the_same_document_count():
    shapes = describe(pa.array(["a", "b", "a", "a"]), np.array([0, 3, 4])).shapes
    assert shapes[:, -1].tolist() == [0.5, 0, 0.5, 0]


@given(st.lists(st.text(), max_size=5))
def test_any_text_has_bounded_features(lines):
    shapes, cues, bounds = features(*lines)
    assert (np.abs(shapes) <= 2).all()
    assert bounds[-1] == len(cues) <= sum(3 * len(line) + 1 for line in lines)


@given(st.sets(st.integers(0, 2**32 - 1)), st.lists(st.integers(0, 2**32 - 1)))
def test_look_up_finds_just_the_known_cues(known, others):
    vocabulary = sorted(known)
    cues, table = np.array(vocabulary + others, np.uint32), np.array(vocabulary, np.uint32)
    expected = [vocabulary.index(cue) if cue in known else -1 for cue in vocabulary + others]
    assert look_up(cues, table, bucket_starts(table)).tolist() == expected
