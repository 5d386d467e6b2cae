import random

import pyarrow as pa
import pytest
import xxhash
from hypothesis import given
from hypothesis import strategies as st

from longtail.filters.dedup.signatures import SHINGLE, as_matrix, band_keys, sign, similarity


def estimate(first, second):
    return similarity(*as_matrix(sign(pa.array([first, second]))["signature"]))


def test_stored_signatures_never_change():
    (row,) = sign(pa.array(["Prěni tekst, kotryž bu podpisany. 第一个文本"])).to_pylist()
    assert (row["text_hash"], xxhash.xxh64_hexdigest(row["signature"])) == (-235490309815895199, "1171ce6d0813a89f")


def test_case_spacing_and_punctuation_dont_count():
    assert estimate("The quick brown fox, they say, jumps.", "the QUICK brown\nfox they say jumps") == 1


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("ọkọ̀ ìgbà òwò ọ̀jọ̀ ilẹ̀", "ọkọ́ igbá owó ọjọ́ ilẹ́"),
        ("ที่นี่มีปู่กับป้าอยู่", "ทีนีมิปูกุบปาอยู"),
        ("कि की कु कू के कै को", "का कु के को कि कौ की"),
    ],
)
def test_vowel_and_tone_marks_count(first, second):
    assert estimate(first, second) < 0.2


@given(st.integers(0, 10**6), st.integers(0, 1000), st.sampled_from(["abcdefghijklmnop", "的一是不了人我在有他这中"]))
def test_the_estimate_is_near_the_jaccard_similarity(seed, shift, alphabet):
    text = "".join(random.Random(seed).choices(alphabet, k=2000))
    pair = text[:1000], text[shift : shift + 1000]
    first, second = ({side[at : at + SHINGLE] for at in range(len(side) - SHINGLE + 1)} for side in pair)
    assert estimate(*pair) == pytest.approx(len(first & second) / len(first | second), abs=0.18)


def test_languages_share_no_keys():
    pages = sign(pa.array(["The same text in two languages"] * 3))
    pages = pages.append_column("id", [["a", "a", "b"]])
    keys = band_keys(pages.append_column("language", [["dan_Latn", "dan_Latn", "nob_Latn"]]))
    assert set(keys[0]) == set(keys[1])
    assert not set(keys[0]) & set(keys[2])
