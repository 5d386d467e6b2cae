import pytest

from longtail.errors import UsageError
from longtail.mining.inputs import read_sentences


def read(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    return [sentence[:2] for sentence in read_sentences(str(tmp_path / name))]


@pytest.mark.parametrize(
    "content",
    [
        '7\t"Haj", praji.',
        '\ufeffID\tText\r\n7\t"Haj", praji.\r\n\r\n',
        '7\t"Haj", praji.\ta remark\n',
        '"id"\t"text"\n"7"\t"""Haj"", praji."\n',
    ],
)
def test_a_tsv_as_people_save_it(tmp_path, content):
    assert read(tmp_path, "a.tsv", content) == [("7", '"Haj", praji.')]


@pytest.mark.parametrize(("content", "cause"), [("7,Haj", "has no tab"), ("To je moja kniha.\t7", "not an id")])
def test_another_layout_is_refused(tmp_path, content, cause):
    with pytest.raises(UsageError, match=cause):
        read(tmp_path, "a.tsv", content)


def test_pages_are_split_and_sentences_are_not(tmp_path):
    rows = '{"id": "p", "url": "u", "text": "Haj. Nic."}\n{"text": "Haj. Nic."}'
    assert read(tmp_path, "a.jsonl", rows) == [("p:1", "Haj."), ("p:2", "Nic."), ("2", "Haj. Nic.")]
