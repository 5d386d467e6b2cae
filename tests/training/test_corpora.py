import pytest

from longtail.training.corpora import corpus_sentences
from tests.tiny_models import table

SENTENCES = ["The river is wide today.", "We saw a house there."]


@pytest.mark.parametrize("name", ["a.tsv", "a.csv", "a.jsonl", "folder/a.jsonl"])
def test_a_table_gives_its_text_column(tmp_path, name):
    table(tmp_path / name, [{"Text": " ".join(SENTENCES), "label": "a label of many words"}])
    assert list(corpus_sentences(tmp_path / name.partition("/")[0], None)) == SENTENCES


@pytest.mark.parametrize("header", ["", "id\ttext\n"])
def test_a_side_for_mining_is_a_corpus(tmp_path, header):
    sentences = ['"Come here," she said to me.', *SENTENCES]
    (tmp_path / "a.tsv").write_text(header + "".join(f"en-{at}\t{text}\n" for at, text in enumerate(sentences)))
    assert list(corpus_sentences(tmp_path / "a.tsv", None)) == sentences
