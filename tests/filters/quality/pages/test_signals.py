import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from longtail.filters.quality.pages import hosts, model, scales
from longtail.filters.quality.pages.excerpts import excerpt
from longtail.filters.quality.pages.shape import describe_shapes
from longtail.filters.quality.pages.signals import SIGNALS, signals_column
from longtail.filters.quality.pages.trades import LISTS, TERMS


def found(text, language="eng_Latn"):
    return [LISTS[place] for place in TERMS.find(pa.array([text]), TERMS.language_rows([language])).list]


def test_terms_are_whole_words_or_stems_in_any_case():
    assert found("FREE-Spins, at online casinos!") == ["spam.sure", "spam.sure"]
    assert found("Essex alphabets analyse a Scunthorpe slotted spoon") == []
    assert found("欢迎来到百家乐网站") == ["spam.sure"]


def test_a_term_counts_only_in_its_languages():
    assert found("kuk", "swe_Latn") == ["adult.sure"]
    assert found("kuk", "bem_Latn") == found("kuk", None) == found("cum", "ron_Latn") == []
    assert found("17 август куни", "uzn_Cyrl") == found("یہ کون ہے", "urd_Arab") == found("nuru", "swh_Latn") == []


@pytest.mark.parametrize(
    "sentence",
    [
        "The river rose all night, and by morning the bridge was gone. ",
        "河水涨了一整夜，到了早上桥已经不见了。",
        "ወንዙ ሌሊቱን ሙሉ ሞላ፣ ጠዋት ላይ ድልድዩ ጠፍቶ ነበር፡፡ ",
        "น้ำในแม่น้ำสูงขึ้นตลอดทั้งคืนและเมื่อถึงตอนเช้าสะพานข้ามแม่น้ำก็หายไปแล้ว ",
    ],
)
def test_prose_is_prose_in_any_script(sentence):
    assert describe_shapes(pa.array([sentence * 12, "Pumps\nValves\nHoses"]))["prose"].tolist() == [1, 0]


def test_vowel_points_change_no_shape():
    pointed, bare = describe_shapes(pa.array(["كَتَبَ الْوَلَدُ دَرْسَهُ؞"])), describe_shapes(pa.array(["كتب الولد درسه."]))
    assert pointed == bare


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.text("aB1 .,-\n…河ก\ufffd", max_size=60), min_size=1, max_size=4))
def test_a_shape_is_finite_and_ignores_other_texts(texts):
    together, alone = describe_shapes(pa.array(texts)), describe_shapes(pa.array(texts[-1:]))
    assert all(np.isfinite(values).all() and values[-1] == alone[name][0] for name, values in together.items())


def test_verse_is_told_from_a_listing_of_the_same_shape():
    verse = ["oi laut nan biru jauah di mato", "ombak badabua di tapi pantai", "bilo denai ka pulang juo"] * 3
    texts = [verse, [f"{line} 250 g" for line in verse], [*map(str.title, verse)], [f"- {line}" for line in verse]]
    shapes = describe_shapes(pa.array([*map("\n".join, texts)]))
    signals = np.column_stack([shapes.get(name, np.zeros(len(texts))) for name in SIGNALS])
    assert model.is_verse(signals).tolist() == [True, False, False, False]


def test_the_shipped_model_was_trained_on_these_inputs():
    assert np.load(model.MODEL_PATH)["inputs"].tolist() == list(model.INPUTS)


def pages(hosts, values, first=0):
    signals = np.repeat(np.array(values, np.float32)[:, None], len(SIGNALS), axis=1)
    for name, value in {"prose": 1, "letters": 900, "length": 900, "repeated_phrases": 0, "short_lines": 0}.items():
        signals[:, SIGNALS.index(name)] = value
    ids, urls = [str(first + at) for at in range(len(hosts))], [f"https://site{host}.example/" for host in hosts]
    return pa.table(
        {"id": ids, "url": urls, "language": ["hsb_Latn"] * len(ids), "page_signals": signals_column(signals)}
    )


def test_one_host_sets_no_scale_for_others():
    bible, others = pages([0] * 300, [0.75] * 300), pages(range(1, 41), [0.25] * 40, first=300)
    scale = scales.set_scales(scales.sample_pages(pa.concat_tables([bible, others]))).to_pylist()[0]
    assert (scale["pages"], scale["usual"][0]) == (50, 0.25)
    assert scales.set_scales(scales.sample_pages(bible))["pages"].to_pylist() == [300]


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.integers(1, 1499), st.sampled_from([1, 3, 45, 900]))
def test_a_scale_does_not_depend_on_how_tasks_are_cut(cut, hosts):
    random = np.random.default_rng(cut)
    table = pages(random.integers(hosts, size=1500), random.random(1500))
    parts = pa.concat_tables(map(scales.sample_pages, (table[cut:], table[:cut])))
    assert scales.set_scales(parts) == scales.set_scales(scales.sample_pages(table))


@pytest.mark.parametrize(
    ("count", "hosts", "junk_share", "strictness"),
    [(500, 500, 0.3, scales.STRICTEST), (500, 500, 0.04, 0), (140, 140, 0.3, 0), (500, 1, 0.3, 0)],
)
def test_the_bar_rises_only_where_many_hosts_show_much_junk(count, hosts, junk_share, strictness, monkeypatch):
    monkeypatch.setattr(
        scales, "judge_text", lambda signals, *_: (signals[:, SIGNALS.index("stops")] - junk_share, None)
    )
    table = pages(np.arange(count) % hosts, np.linspace(0, 1, count))
    assert scales.set_scales(scales.sample_pages(table))["strictness"][0].as_py() == pytest.approx(strictness)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.lists(st.integers(1, 900), max_size=40), min_size=1, max_size=3))
def test_an_excerpt_is_short_and_a_short_text_is_read_whole(documents):
    def excerpts(documents):
        lines = pa.array([["a" * size for size in sizes] for sizes in documents], pa.list_(pa.string()))
        return excerpt(
            lines, np.array([size for sizes in documents for size in sizes], np.int64), 1000
        ).lines.to_pylist()

    for sizes, read in zip(documents, excerpts(documents), strict=True):
        assert [read] == excerpts([sizes]) and bool(read) == bool(sizes)
        assert [*map(len, read)] == sizes if sum(sizes) <= 1000 else sum(map(len, read)) < 6000


def test_a_host_tells_on_its_pages_in_the_same_language():
    rows = [("casino", "ind", "spam")] * 5 + [("news", "ind", "spam")] * 3 + [("news", "ind", None)] * 9
    rows += [(None, "ind", "spam")] * 5 + [("casino", "ind", None), ("casino", "ban", None), (None, "ind", None)]
    evidence = hosts.weigh_hosts(pa.table(list(zip(*rows, strict=True)), names=["host", "language", "trade"]))
    assert {row for row, times in zip(rows, evidence["spam"], strict=True) if times > 1} == {rows[0], rows[-3]}
    assert not evidence["adult"].any()


def test_a_hyphen_before_a_conjunction_is_no_broken_word():
    shared_ending = "Die Ein- und Ausfuhr, die Vor- und Nachteile, das Hin- und Her, der An- und Verkauf."
    broken = "Die Ein- fuhr hat Vor- teile, und der Ver- kauf bringt Ein- nahmen."
    assert (describe_shapes(pa.array([shared_ending, broken]))["hyphenated"] > 0).tolist() == [False, True]
