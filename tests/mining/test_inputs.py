import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from longtail.errors import UsageError
from longtail.mining.inputs import read_pairs, read_sentences


def read(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    return [sentence[:2] for sentence in read_sentences(str(tmp_path / name))]


@pytest.mark.parametrize(
    "content",
    [
        '7\t"Haj", praji.',
        '\ufeffID\tText\r\n7\t"Haj", praji.\r\n\r\n',
        '7\t"Haj", praji.\t0.9\n',
        'url\ttext\tid\tnote\nu\t"Haj", praji.\t7\ta remark\n',
        '"id"\t"text"\n"7"\t"""Haj"", praji."\n',
        '"7"\t"""Haj"", praji."\n',
        '7\t"""Haj"", praji."\n',
        'Our sentences\nid\ttext\n7\t"Haj", praji.\nid\ttext\n',
    ],
)
def test_a_tsv_as_people_save_it(tmp_path, content):
    assert read(tmp_path, "a.tsv", content) == [("7", '"Haj", praji.')]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("7,Haj", "has no tab"),
        ("To je moja kniha.\t7", "not an id"),
        ("Moja kniha.\ts7", "not an id"),
        ("7\thsb\tHaj", "more than two columns"),
    ],
)
def test_another_layout_is_refused(tmp_path, content, cause):
    with pytest.raises(UsageError, match=cause):
        read(tmp_path, "a.tsv", content)


def test_pairs_keep_their_own_quotes_and_lose_a_spreadsheet_s(tmp_path):
    (tmp_path / "a.tsv").write_text('"Haj."\t"Ja."\n"Praji ""haj""."\t"Ja", "ja"\n')
    assert read_pairs(tmp_path / "a.tsv") == [('"Haj."', '"Ja."'), ('Praji "haj".', '"Ja", "ja"')]


def test_a_pair_with_an_empty_side_is_left_out(tmp_path):
    pq.write_table(pa.table({"source": ["Haj.", "Ně."], "target": ["Ja.", None]}), tmp_path / "a.parquet")
    assert read_pairs(tmp_path / "a.parquet") == [("Haj.", "Ja.")]


def test_pages_are_split_and_sentences_are_not(tmp_path):
    rows = '{"id": "p", "url": "u", "text": "Haj. Nic."}\n{"text": "Haj. Nic."}'
    assert read(tmp_path, "a.jsonl", rows) == [("p:1", "Haj."), ("p:2", "Nic."), ("2", "Haj. Nic.")]


def test_csv_and_half_an_emoji(tmp_path):
    assert read(tmp_path, "a.csv", 'ID,Text\n7,"Haj, haj."\n') == [("7", "Haj, haj.")]
    assert read(tmp_path, "a.jsonl", '{"text": "Haj \\ud83d"}') == [("1", "Haj")]


def test_a_file_that_is_not_packed_as_named(tmp_path):
    with pytest.raises(UsageError, match="not packed"):
        read(tmp_path, "a.txt.gz", "Haj")
