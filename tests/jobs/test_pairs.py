from xml.etree import ElementTree

import numpy as np
import pyarrow as pa
import pytest

import longtail
from longtail.corpus.schemas import PAIRS
from longtail.errors import UsageError
from longtail.mining.bitext.gold import Scores
from longtail.mining.encoders import load_encoder
from longtail.mining.inputs import read_pairs
from longtail.settings.mining import EncoderSettings
from longtail.storage import files
from tests.tiny_encoder import SOURCE, TARGET, tiny_model, translations


def write(path, rows):
    path.write_text("".join("\t".join(row) + "\n" for row in rows), encoding="utf-8")
    return path


def read(path):
    return [tuple(line.split("\t")) for line in path.read_text(encoding="utf-8").splitlines()]


@pytest.fixture
def mined(tmp_path):
    rows = [
        {"source_id": "1", "target_id": "7", "source": '"A" <b> & c\x01', "target": "two\nlines\there"},
        {"source_id": "2", "target_id": "8", "source": "Haj.", "target": "Ja."},
    ]
    files.write_table(f"{tmp_path}/pairs/hsb_Latn-deu_Latn/a.parquet", pa.Table.from_pylist(rows, PAIRS))
    return tmp_path


def test_evaluate(mined, cli):
    gold = write(mined / "gold.tsv", [("1", "7"), ("2", "9"), ("3", "3")])
    assert cli("pairs", "evaluate", mined, gold).stdout.startswith("precision 0.500  recall 0.333  F1 0.400")


@pytest.mark.parametrize("text", ["To je prawje tak.", "这是一个很长的句子。"])
def test_evaluate_refuses_sentences_for_ids(tmp_path, text):
    both = write(tmp_path / "a.tsv", [(text, "Das ist richtig so."), (text + "。", "Ja.")])
    with pytest.raises(UsageError, match="holds sentences, not ids"):
        longtail.pairs.evaluate(both, both)


def test_a_run_without_pairs_scores_zero_but_another_folder_is_refused(tmp_path):
    gold, sides = write(tmp_path / "gold.tsv", [("1", "1")]), [write(tmp_path / f"{n}.txt", []) for n in range(2)]
    with pytest.raises(UsageError, match="holds no pairs"):
        longtail.pairs.evaluate(tmp_path, gold)
    model = tiny_model()
    longtail.mine(*sides, tmp_path / "out", encoder=model, source_language="hsb", target_language="de", workers=1)
    for folder in ("out", "out/pairs/hsb_Latn-deu_Latn"):
        assert longtail.pairs.evaluate(tmp_path / folder, gold) == Scores(0, 1, 0, 0, 0, 0)


def test_exports_keep_text_as_text(mined):
    assert [longtail.pairs.export(mined, mined / name) for name in ("a.tmx", "a.tsv", "a")] == [2, 2, 2]
    variants = list(ElementTree.parse(mined / "a.tmx").iter("tuv"))
    assert [tuv.findtext("seg") for tuv in variants] == ['"A" <b> & c', "two lines here", "Haj.", "Ja."]
    assert [next(iter(tuv.attrib.values())) for tuv in variants[:2]] == ["hsb-Latn", "de-Latn"]
    assert read(mined / "a.tsv") == [('"A" <b> & c\x01', "two lines here"), ("Haj.", "Ja.")]
    assert read(mined / "a.deu_Latn") == [("two lines here",), ("Ja.",)]


def test_a_word_list_is_packed_if_its_name_says_so(tmp_path):
    count = longtail.pairs.lexicon(write(tmp_path / "p.tsv", translations(100, 0)), tmp_path / "words.tsv.gz")
    assert len(read_pairs(tmp_path / "words.tsv.gz")) == count > 0


def test_a_test_set_hides_each_pair_once(tmp_path):
    pairs, others = translations(20, 0), translations(30, 1)
    sides = [write(tmp_path / f"{n}.txt", [[pair[n]] for pair in others[n::2] + pairs[:3]]) for n in range(2)]
    assert longtail.pairs.testset(write(tmp_path / "p.tsv", pairs + pairs[:2]), *sides, tmp_path) == 20
    source, target = dict(read(tmp_path / "source.tsv")), dict(read(tmp_path / "target.tsv"))
    assert len(source) == len(target) == 35
    assert sorted((source[a], target[b]) for a, b in read(tmp_path / "gold.tsv")) == sorted(pairs)


def test_a_lexicon_from_pairs(tmp_path):
    longtail.pairs.lexicon(write(tmp_path / "p.tsv", translations(600, 0)), tmp_path / "words.tsv")
    assert {row[:2] for row in read(tmp_path / "words.tsv")} == set(zip(SOURCE, TARGET, strict=True))


def test_a_lexicon_from_rotated_vectors(tmp_path):
    random = np.random.default_rng(0)
    left = random.standard_normal((400, 20))
    right = left @ np.linalg.qr(random.standard_normal((20, 20)))[0] + 0.2 * random.standard_normal(left.shape)
    paths = [
        write(tmp_path / name, [["400 20"], *([" ".join(map(str, [w, *row]))] for w, row in zip(*side, strict=True))])
        for name, side in (("a.vec", (SOURCE, left)), ("b.vec", (TARGET[::-1], right[::-1])))
    ]
    truth = list(zip(SOURCE, TARGET, strict=True))
    with pytest.raises(UsageError, match="Only 0 known word pairs"):
        longtail.pairs.lexicon(paths, tmp_path / "words.tsv")
    longtail.pairs.lexicon(paths, tmp_path / "words.tsv", seed_words=write(tmp_path / "seeds.tsv", truth[:25]))
    assert [row[:2] for row in read(tmp_path / "words.tsv")] == truth


def test_align_gives_line_numbers(tmp_path):
    source, target = zip(*translations(6, 0), strict=True)
    left = write(tmp_path / "a.txt", [[line] for line in ("", *source)])
    right = write(tmp_path / "b.txt", [[line] for line in (*target[:4], " ".join(target[4:]))])
    longtail.pairs.align(left, right, tmp_path / "steps.tsv", encoder=tiny_model())
    assert [row[:2] for row in read(tmp_path / "steps.tsv")] == [*zip("2345", "1234", strict=True), ("6,7", "5")]
    assert longtail.pairs.align(left, write(right, []), tmp_path / "steps.tsv", encoder=tiny_model()) == 6


def test_adapting_teaches_pairs_that_the_encoder_did_not_know(tmp_path):
    pairs = [(a, b) for (a, _), (_, b) in zip(translations(32, 0), translations(32, 1), strict=True)]
    given = {"parallel": write(tmp_path / "p.tsv", pairs), "monolingual": write(tmp_path / "m.txt", pairs[:4])}
    adapted = longtail.pairs.adapt(tmp_path / "model", encoder=tiny_model(), epochs=12, learning_rate=2e-3, **given)

    def found(model):
        left, right = map(load_encoder(EncoderSettings(encoder=model)).encode, zip(*pairs, strict=True))
        return ((left @ right.T).argmax(axis=1) == np.arange(32)).mean()

    assert found(tiny_model()) < 0.2 < 0.8 < found(adapted)
