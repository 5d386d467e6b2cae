import lzma
from collections import defaultdict

import pyarrow as pa
import pytest

from longtail.filters.quality.documents import count_letters, judge_documents
from tests.crawls import story

PROSE = "\n".join(story(1))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (PROSE, None),
        ("泡绿茶的时候，水温不宜太高，八十度左右最合适。先用热水把杯子烫一下。", None),
        ("เมื่อฝนแรกของปีตกลงมาชาวนาในหมู่บ้านก็เริ่มไถนาและเตรียมต้นกล้าปีนี้น้ำในอ่างเก็บน้ำมีมากกว่าปีที่แล้ว", None),
        ("\n".join(f"{verse}\n{story(0)[0]}" for verse in story(2, 5)), None),  # a song with a chorus
        ("Page not found", "too_short"),
        ("", "too_short"),
        ("\n".join([story(1)[0]] * 10), "repetition"),
        ("点击这里购买" * 100, "repetition"),
        ("{[#]} => a || %% ~~ b :: " * 20, "symbols"),
        (" ".join(str(number * 7919) for number in range(100)), "symbols"),
    ],
)
def test_reasons(text, reason):
    assert judge_documents(pa.array([PROSE, text]), min_letters=80).tolist() == [None, reason]


def test_marks_count_and_ideographs_count_more():
    assert count_letters(pa.array(["ab 12!", "ẹ\u0300", "कि", "茶", "ቡና", ""])).tolist() == [2, 2, 2, 3, 4, 0]


@pytest.mark.parametrize("name", ["udhr", "storybooks"])
def test_the_rules_hold_in_every_language(data, name):
    lines = defaultdict(list)
    with lzma.open(data / "lid" / f"{name}.tsv.xz", "rt", encoding="utf-8") as file:
        for line in file:
            label, text = line.rstrip("\n").split("\t", 1)
            lines[label].append(text)
    texts = {label: "\n".join(group[:60]) for label, group in lines.items() if len(group) >= 10}
    reasons = judge_documents(pa.array(texts.values()), min_letters=80)
    assert {label: reason for label, reason in zip(texts, reasons, strict=True) if reason} == {}
